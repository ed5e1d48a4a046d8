import { basename, dirname } from 'node:path';
import { invalidArgument, isBytes, locatePart, pathOf, signalOf } from '@tensorport/core/backend';
import type { MapOptions } from './api.js';
import { changedFile } from './backing.js';
import { checkDownload } from './formats/detect.js';
import { MappedFile } from './mapped-file.js';
import { NativeMapping } from './mapping.js';
import type { MappingTable } from './mapping-table.js';

/** The size below which `options` has a file read instead of mapped. */
export function copyLimit(options: MapOptions | undefined, otherwise = 0): number {
  const inMemory = options?.inMemory;
  if (inMemory === undefined) return otherwise;
  if (typeof inMemory !== 'boolean') throw invalidArgument('inMemory', 'a boolean', inMemory);
  return inMemory ? Number.MAX_SAFE_INTEGER : 0;
}

/** Opens the files of one checkpoint, all with the same options. */
export class Files {
  readonly signal: AbortSignal | undefined;
  readonly #table: MappingTable;
  readonly #copyBelow: number;
  readonly #opened: MappedFile[] = [];

  constructor(table: MappingTable, options: MapOptions | undefined, copyBelow?: number) {
    this.signal = signalOf(options);
    this.#table = table;
    this.#copyBelow = copyLimit(options, copyBelow);
  }

  async open(path: string, realPath: string = path): Promise<MappedFile> {
    this.signal?.throwIfAborted();
    const file = new MappedFile(path, await this.#table.map(realPath, this.#copyBelow));
    this.#opened.push(file);
    return file;
  }

  /** Opens a path or a URL, or copies an array, which errors then call `subject`. */
  async openSource(source: unknown, subject: string): Promise<MappedFile> {
    if (!isBytes(source)) return this.open(pathOf(source, subject));
    const copy = await NativeMapping.copyOf(subject, source, this.signal);
    return new MappedFile(subject, this.#table.adopt(copy));
  }

  /** Opens what a search of a folder has found. Whoever filled the folder chose where it leads. */
  async openFound(path: string): Promise<MappedFile> {
    const part = { location: basename(path), role: 'file', folder: dirname(path), owner: path };
    return this.open(path, (await locatePart(part)).realPath);
  }

  /** Opens a file that `owner` names as its `role`, which must lie in `folder` or below it. */
  async openPart(
    owner: MappedFile,
    location: string,
    role: string,
    folder: string = dirname(owner.path),
  ): Promise<MappedFile> {
    const { path, realPath } = await locatePart({ location, role, folder, owner: owner.path });
    const part = await this.open(path, realPath);
    checkDownload(part);
    return part;
  }

  /** Throws if a mapped file has changed. What was made of it, an error too, then means nothing. */
  checkUnchanged(): void {
    for (const { mapping } of this.#opened) mapping.backing?.check();
  }

  /** Lets go of the mapped files, and throws if one has changed. Copies stay. */
  closeMapped(): void {
    this.checkUnchanged();
    for (const { mapping } of this.#opened.splice(0)) if (mapping.backing) mapping.release();
  }

  /** Throws if the files are of two versions, because one was replaced before the last was opened. */
  async checkOneVersion(): Promise<void> {
    for (const { path, mapping } of this.#opened.slice(0, -1)) {
      this.signal?.throwIfAborted();
      if (await this.#table.isReplaced(path, mapping, this.#copyBelow)) throw changedFile(path);
    }
  }
}
