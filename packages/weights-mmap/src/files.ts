import { dirname, join, posix } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { invalidArgument, isBytes, pathOf, quote, signalOf } from '@tensorport/core/backend';
import type { MapOptions } from './api.js';
import { badFile } from './formats/contents.js';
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

  constructor(table: MappingTable, options: MapOptions | undefined, copyBelow?: number) {
    this.signal = signalOf(options);
    this.#table = table;
    this.#copyBelow = copyLimit(options, copyBelow);
  }

  async open(path: string): Promise<MappedFile> {
    this.signal?.throwIfAborted();
    return new MappedFile(path, await this.#table.map(path, this.#copyBelow));
  }

  /** Opens a path or a URL, or copies an array, which errors then call `subject`. */
  async openSource(source: unknown, subject: string): Promise<MappedFile> {
    if (!isBytes(source)) return this.open(pathOf(source, subject));
    const copy = await NativeMapping.copyOf(subject, source, this.signal);
    return new MappedFile(subject, this.#table.adopt(copy));
  }

  /** Opens a file that `owner` names as its `role`, which must lie in `folder` or below it. */
  async openPart(
    owner: MappedFile,
    name: string,
    role: string,
    folder: string = dirname(owner.path),
  ): Promise<MappedFile> {
    const relative = confined(name);
    if (!relative) {
      throw badFile(owner, `names the ${role} ${quote(name)}, which is not inside its folder`);
    }
    const path = join(folder, relative);
    const part = await this.open(path).catch((error: unknown) => {
      if (!(error instanceof TensorportError) || error.code !== 'NOT_FOUND') throw error;
      throw new TensorportError('NOT_FOUND', `the ${role} ${path} of ${owner.path} is missing.`, {
        fix: 'Download it into that place.',
      });
    });
    checkDownload(part);
    return part;
  }
}

/**
 * A name from a file as a relative path, unless it is absolute or climbs out on any system. Only the
 * spelling counts: the files of a Hugging Face cache are links that do lead out of their folder.
 */
function confined(name: string): string | undefined {
  const path = posix.normalize(name.replaceAll('\\', '/'));
  return /^(\/|[a-z]:|\.\.?(\/|$))|\0/i.test(path) ? undefined : path;
}
