import { access, constants, type FileHandle, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileError } from '../system-errors.js';
import { removeAbandoned, temporaryName } from './temporaries.js';

/** The name of a file that is still being written. */
export const DRAFT = /^\.tensorport-[\w-]+\.tmp$/;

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
 * Whatever happens, `path` is the old file or all of the new one. Mappings keep the old. It also
 * removes the drafts that killed writers have left in that folder.
 * @public
 */
export function replaceFile(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const work = writeDurably(path, write, signal).finally(() => unfinished.delete(work));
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

async function writeDurably(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<void> {
  signal?.throwIfAborted();
  // First, since they may be what fills the disk.
  await removeAbandoned(dirname(path), DRAFT);
  const fill = async (file: FileHandle): Promise<void> => {
    await write(file);
    await file.sync();
    signal?.throwIfAborted();
  };
  await writeAndRename(path, 0o666, fill).catch((error: unknown) => {
    throw fileError(`${path} cannot be written`, error);
  });
}

/** Writes a draft beside `path`, and renames it into place. */
export async function writeAndRename(
  path: string,
  mode: number,
  write: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const draft = join(dirname(path), `${await temporaryName('.tensorport')}.tmp`);
  const file = await open(draft, 'wx', mode);
  try {
    await write(file);
    await rename(draft, path);
  } catch (error) {
    await rm(draft).catch(() => {});
    throw error;
  } finally {
    // Last, because being open is what shows others that a draft has a writer.
    await file.close();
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
