// A file that is still being downloaded. Its name says whether it has a writer, so a rename takes it
// over, and only one of several processes can win that. Node has no lock that a kill would release.

import { randomUUID } from 'node:crypto';
import { type FileHandle, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeAt } from '@tensorport/core/backend';

const HEARTBEAT_MS = 500;
/** A writer that has been quiet for so long was killed. If it wakes, it finds its file gone. */
const PATIENCE_MS = 3000;
const FREE = 'free';

export class Part implements AsyncDisposable {
  readonly #heartbeat = setInterval(() => this.#touch(), HEARTBEAT_MS).unref();

  /** Takes what others have left of `key`, or starts anew. Undefined while another writes it. */
  static async claim(folder: string, key: string): Promise<Part | undefined> {
    // huggingface_hub appends to `KEY.incomplete` under a lock of its own, so that name is left to it.
    const pathOf = (writer: string): string => join(folder, `${key}.part-${writer}.incomplete`);
    const path = pathOf(randomUUID());
    const others = async (): Promise<string[]> =>
      (await readdir(folder))
        .filter((name) => name.startsWith(`${key}.part-`) && name !== basename(path))
        .map((name) => join(folder, name));
    for (const other of await others()) {
      if (other !== pathOf(FREE) && (await isLive(other))) return undefined;
      if (!(await moved(other, path))) return undefined;
    }
    const handle = await open(path, 'wx').catch(() => open(path, 'r+'));
    const part = new Part(path, pathOf(FREE), handle, (await handle.stat()).size);
    await part.#touch();
    if (part.size > 0 || (await others()).length === 0) return part;
    // Two have started at the same moment.
    await part[Symbol.asyncDispose]();
    return undefined;
  }

  private constructor(
    readonly path: string,
    private readonly freePath: string,
    private readonly handle: FileHandle,
    public size: number,
  ) {}

  async append(bytes: Uint8Array): Promise<void> {
    await writeAt(this.handle, bytes, this.size);
    this.size += bytes.length;
  }

  /** False if another process has taken it over. */
  async isOurs(): Promise<boolean> {
    return (await stat(this.path).catch(() => undefined)) !== undefined;
  }

  /** False if another process has taken it over. */
  async finish(destination: string): Promise<boolean> {
    await this.handle.sync();
    return moved(this.path, destination);
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }

  /** Leaves what has arrived for the next download. */
  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#heartbeat);
    // A write that filled the disk has left some of its bytes.
    const { size } = await this.handle.stat().finally(() => this.handle.close());
    await (size > 0 ? moved(this.path, this.freePath) : this.remove());
  }

  #touch(): Promise<void> {
    return utimes(this.path, new Date(), new Date()).catch(() => {});
  }
}

async function isLive(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return !stats || Math.abs(Date.now() - stats.mtimeMs) < PATIENCE_MS;
}

async function moved(from: string, to: string): Promise<boolean> {
  try {
    await rename(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
    throw error;
  }
}
