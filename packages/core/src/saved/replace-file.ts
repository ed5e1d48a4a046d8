import { randomUUID } from 'node:crypto';
import { access, constants, type FileHandle, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileError } from '../system-errors.js';

const unfinished = new Set<Promise<void>>();

/**
 * Fails now, and not after minutes of compiling, if no file can be made at `path`.
 * @public
 */
export function checkFolderOf(path: string): Promise<void> {
  return access(dirname(path), constants.W_OK).catch((error: unknown) => {
    throw fileError(`${path} cannot be written`, error);
  });
}

/**
 * Whatever happens, `path` is the old file or all of the new one. Mappings keep the old.
 * @public
 */
export function replaceFile(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const work = writeAndRename(path, write, signal).finally(() => unfinished.delete(work));
  unfinished.add(work);
  return work;
}

/**
 * Resolves once no `replaceFile` has a draft on disk. An aborted call rejects before it has tidied
 * up, so a program that is about to end waits for this.
 * @public
 */
export async function replacementsDone(): Promise<void> {
  await Promise.allSettled(unfinished);
}

async function writeAndRename(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<void> {
  signal?.throwIfAborted();
  const draft = join(dirname(path), `.tensorport-${randomUUID()}.tmp`);
  try {
    const file = await open(draft, 'wx');
    try {
      await write(file);
      await file.sync();
    } finally {
      await file.close();
    }
    signal?.throwIfAborted();
    await rename(draft, path);
  } catch (error) {
    await rm(draft).catch(() => {});
    throw fileError(`${path} cannot be written`, error);
  }
}

/**
 * Writes all of `bytes`, where one call of `file.write` may write only a part.
 * @public
 */
export async function writeAt(
  file: FileHandle,
  bytes: Uint8Array,
  position: number,
): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
  }
}
