// Keeps the compile cache within its size, at a cost to a compile that does not grow with the entries.
//
// A small cache is measured after each write. A large one has a ledger, to which every process adds what
// it writes, and is measured in the background when that nears the limit or is in doubt. The ledger
// decides only when to measure, so it needs no lock, and losing it loses nothing.

import { appendFile, opendir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DRAFT } from './replace-file.js';
import { removeIfAbandoned } from './temporaries.js';

/** The folder may be one that the user also keeps other things in, so only these are ever removed. */
const OWN_FILE = /^[0-9a-f]{64}\.tpexe(\.[0-9a-f-]{36}\.partial)?$/;

/** It is only appended to. Each line is a number of bytes that were written, `DOUBT` or a `MEASURE`. */
const LEDGER = 'tensorport-sizes.txt';
/** Says that the folder has changed by other means than the ledger shows. */
const DOUBT = '?';
/** The bytes that were found, and how many lines the ledger had when the search began. */
const MEASURE = /^(\d+) as of line (\d+)$/;
/** A longer ledger is started afresh. */
const MAX_LEDGER_LINES = 4096;

/** Up to so many names, measuring costs about as much as keeping the ledger. */
const SMALL_NAMES = 32;
/** Up to so many, a compile waits for a doubt to be settled. */
const MODEST_NAMES = 1024;
/** From this share of its size a large cache is trimmed, so that there is room to write meanwhile. */
const NEARLY_FULL = 0.95;
const TRIMMED = 0.9;
/** Few enough that a full cache never crowds the app's own I/O out of libuv's pool. */
const STATS_AT_ONCE = 16;

/**
 * A file that the cache wrote. `used` is when it was last read or written, in milliseconds since 1970.
 * @public
 */
export interface CacheFile {
  readonly path: string;
  readonly size: number;
  readonly used: number;
}

/** By folder. They never reject. */
const trims = new Map<string, Promise<void>>();

/** The cache's own files. Rejects if the folder cannot be listed. */
export async function listFiles(folder: string): Promise<CacheFile[]> {
  return measure(folder, await readdir(folder));
}

/** Removes what the cache keeps in `folder` besides its entries. */
export async function removeScraps(folder: string): Promise<void> {
  await rm(join(folder, LEDGER), { force: true });
  await removeDrafts(folder, await readdir(folder));
}

/** Calls `write`, which adds the entry `added`, and then makes room for that. */
export async function withinSize(
  folder: string,
  maxBytes: number,
  added: Omit<CacheFile, 'used'>,
  write: () => Promise<void>,
): Promise<void> {
  const ledger = join(folder, LEDGER);
  const [changed, noted] = await Promise.all([stat(folder), stat(ledger).catch(ignore)]);
  const isInDoubt = !noted || noted.mtimeMs < changed.mtimeMs;
  await write();
  if (await hasAtMost(folder, SMALL_NAMES)) {
    await evict(folder, added.path, maxBytes, maxBytes);
    return;
  }

  await note(ledger, isInDoubt ? [DOUBT, added.size] : [added.size]);
  const lines = await linesOf(ledger);
  if (lines.length > MAX_LEDGER_LINES) await rm(ledger, { force: true });
  const total = totalOf(lines, NEARLY_FULL * maxBytes);
  if (total <= NEARLY_FULL * maxBytes) return;
  const isUrgent = total > maxBytes || (isInDoubt && (await hasAtMost(folder, MODEST_NAMES)));
  // A trim that began earlier may not have seen this entry.
  const earlier = trims.get(folder);
  if (earlier && !isUrgent) return;
  const trim = Promise.resolve(earlier)
    .then(() => trimLarge(folder, added.path, maxBytes))
    .catch(ignore)
    .finally(() => trims.get(folder) === trim && trims.delete(folder));
  trims.set(folder, trim);
  if (isUrgent) await trim;
}

function note(ledger: string, lines: readonly (string | number)[]): Promise<void> {
  return appendFile(ledger, `${lines.join('\n')}\n`, { mode: 0o600 });
}

async function linesOf(ledger: string): Promise<string[]> {
  return (await readFile(ledger, 'utf8')).split('\n').slice(0, -1);
}

/** A doubt, or a line that is damaged, raises the total so far to `doubtful`. So does having no measure. */
function totalOf(lines: readonly string[], doubtful: number): number {
  const last = lines.findLastIndex((line) => MEASURE.test(line));
  const [, found = doubtful, since = 0] = MEASURE.exec(lines[last] ?? '') ?? [];
  let total = Number(found);
  for (const line of lines.slice(Math.min(Number(since), last + 1))) {
    if (Number(line) >= 0) total += Number(line);
    else if (!MEASURE.test(line)) total = Math.max(total, doubtful);
  }
  return total;
}

async function trimLarge(folder: string, newest: string, maxBytes: number): Promise<void> {
  const ledger = join(folder, LEDGER);
  const { length } = await linesOf(ledger).catch(() => []);
  const total = await evict(folder, newest, NEARLY_FULL * maxBytes, TRIMMED * maxBytes);
  await note(ledger, [`${total} as of line ${length}`]);
}

/**
 * If the entries pass `mostBytes`, removes the least recently used down to `keptBytes`. Gives what is left.
 * `newest` stays whatever its time says: the file system's clock lags behind ours.
 */
async function evict(
  folder: string,
  newest: string,
  mostBytes: number,
  keptBytes: number,
): Promise<number> {
  const names = await readdir(folder);
  await removeDrafts(folder, names);
  const files = await measure(folder, names);
  let total = files.reduce((sum, { size }) => sum + size, 0);
  if (total <= mostBytes) return total;
  for (const { path, size, used } of files.sort((a, b) => a.used - b.used)) {
    if (total <= keptBytes) break;
    // Measuring takes a while, in which the entry may have been used.
    if (path === newest || ((await stat(path).catch(ignore))?.mtimeMs ?? used) > used) continue;
    await rm(path, { force: true });
    total -= size;
  }
  return total;
}

async function measure(folder: string, names: readonly string[]): Promise<CacheFile[]> {
  const files: CacheFile[] = [];
  const add = async (name: string): Promise<void> => {
    if (!OWN_FILE.test(name)) return;
    const path = join(folder, name);
    const stats = await stat(path).catch(ignore);
    if (stats?.isFile()) files.push({ path, size: stats.size, used: stats.mtimeMs });
  };
  for (let start = 0; start < names.length; start += STATS_AT_ONCE) {
    await Promise.all(names.slice(start, start + STATS_AT_ONCE).map(add));
  }
  return files;
}

async function removeDrafts(folder: string, names: readonly string[]): Promise<void> {
  for (const name of names) {
    const isDraft = DRAFT.test(name) || (name.endsWith('.partial') && OWN_FILE.test(name));
    if (isDraft) await removeIfAbandoned(join(folder, name));
  }
}

/** Reads no further than it must. */
async function hasAtMost(folder: string, count: number): Promise<boolean> {
  let seen = 0;
  for await (const _ of await opendir(folder, { bufferSize: count + 1 })) {
    if (++seen > count) return false;
  }
  return true;
}

function ignore(): undefined {
  return undefined;
}
