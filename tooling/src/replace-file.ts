import { randomUUID } from 'node:crypto';
import { copyFile, link, mkdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';

/**
 * Makes `target` a hard link to `source`, or a copy where the file system refuses a link. The swap
 * is atomic, so a process that has the old library loaded keeps running.
 */
export async function replaceFile(source: string, target: string): Promise<void> {
  if (await isUpToDate(source, target)) {
    return;
  }
  await mkdir(dirname(target), { recursive: true });
  const partial = `${target}.partial-${randomUUID()}`;
  try {
    await link(source, partial).catch(() => copyWithTimes(source, partial));
    await rename(partial, target);
  } finally {
    await rm(partial, { force: true });
  }
}

async function copyWithTimes(source: string, target: string): Promise<void> {
  const { atime, mtime } = await stat(source);
  await copyFile(source, target);
  await utimes(target, atime, mtime);
}

async function isUpToDate(source: string, target: string): Promise<boolean> {
  const [wanted, actual] = await Promise.all([stat(source), stat(target).catch(() => undefined)]);
  return actual?.size === wanted.size && actual.mtime.getTime() === wanted.mtime.getTime();
}
