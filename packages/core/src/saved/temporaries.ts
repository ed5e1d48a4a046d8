// A killed process cannot remove its temporary files. So their names say who writes them, and the next
// writer removes those that nobody does.

import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { throwIfShortage } from '../system-errors.js';
import { crypto } from './crypto.js';

/** The hash of a writer's scope, and its process ID. */
const WRITER = /-([0-9a-f]{12})-(\d+)-[0-9a-f-]{36}(\.tmp)?$/;

/**
 * How long what a writer out of sight has left must lie untouched, in milliseconds. A file is written
 * without a pause, but a folder may be quiet for as long as a compile takes.
 */
const PATIENCE = { file: 600_000, folder: 86_400_000 } as const;

let knownScope: string | undefined;

/** The same for processes that mean the same by a process ID: those of one boot and one container. */
async function ownScope(): Promise<string> {
  if (knownScope) return knownScope;
  const facts = await Promise.all([
    readFile('/proc/sys/kernel/random/boot_id', 'utf8'),
    readlink('/proc/self/ns/pid'),
  ]).catch((error: unknown) => {
    throwIfShortage('no temporary file can be named', error);
    return [hostname()];
  });
  knownScope = crypto().createHash('sha256').update(facts.join()).digest('hex').slice(0, 12);
  return knownScope;
}

/**
 * A new name for a temporary file or folder, which `removeAbandoned` can trace to this process. A file
 * must stay open for as long as it has the name.
 * @public
 */
export async function temporaryName(prefix: string): Promise<string> {
  return `${prefix}-${await ownScope()}-${process.pid}-${crypto().randomUUID()}`;
}

/**
 * Removes the temporary files and folders in `folder` that match `pattern`, and that nobody writes any
 * more. It never fails: what it cannot remove now, a later call may.
 * @public
 */
export async function removeAbandoned(folder: string, pattern: RegExp): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (pattern.test(name)) await removeIfAbandoned(join(folder, name));
  }
}

/** Like `removeAbandoned`, for one path. */
export async function removeIfAbandoned(path: string): Promise<void> {
  try {
    const stats = await lstat(path);
    if (!stats.isFile() && !(stats.isDirectory() && stats.uid === process.getuid?.())) return;
    const isQuiet = Date.now() - stats.mtimeMs > PATIENCE[stats.isFile() ? 'file' : 'folder'];
    const isLive = (await hasWriter(basename(path), stats)) ?? !isQuiet;
    if (!isLive) await rm(path, { recursive: true, force: true });
  } catch {
    // It has been renamed meanwhile, or is not ours to remove.
  }
}

/** Undefined if the writer is out of sight, as in another container or on another machine. */
async function hasWriter(name: string, stats: Stats): Promise<boolean | undefined> {
  const [, scope, id] = WRITER.exec(name) ?? [];
  if (id === undefined) return stats.isFile() ? isOpenAnywhere(name, stats) : true;
  if (scope !== (await ownScope())) return undefined;
  if (!isRunning(Number(id))) return false;
  if (!stats.isFile()) return true;
  // The ID may have been used again, and a worker may have been terminated.
  const isOpen = await isOpenIn(id, name);
  // A new file is in its folder a moment before it is among its writer's descriptors.
  return isOpen === false && stats.size === 0 ? undefined : isOpen;
}

function isRunning(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** For a name that does not say who wrote it. Only this user's processes are sure to be in sight. */
async function isOpenAnywhere(name: string, { uid }: Stats): Promise<boolean | undefined> {
  if (process.platform !== 'linux' || uid !== process.getuid?.()) return undefined;
  for (const id of await readdir('/proc')) {
    if (/^\d+$/.test(id) && (await isOpenIn(id, name))) return true;
  }
  return false;
}

async function isOpenIn(id: string, name: string): Promise<boolean | undefined> {
  const folder = `/proc/${id}/fd`;
  const descriptors = await readdir(folder).catch((error: unknown) =>
    throwIfShortage(`${folder} cannot be listed`, error),
  );
  if (!descriptors) return undefined;
  for (const descriptor of descriptors) {
    const target = await readlink(join(folder, descriptor)).catch(() => '');
    if (basename(target) === name) return true;
  }
  return false;
}
