import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, posix } from 'node:path';

/** One of the two versions of Linux's control groups. A system may mount both. */
interface Hierarchy {
  /** Finds the process's group in /proc/self/cgroup. */
  readonly group: RegExp;
  /** Finds the hierarchy's lines in /proc/self/mountinfo. */
  readonly mount: RegExp;
  /** Together these hold a group's quota, and then its period. */
  readonly files: readonly string[];
}

const HIERARCHIES: readonly Hierarchy[] = [
  {
    group: /^\d+:(?:[^:\n]*,)?cpu(?:,[^:\n]*)?:(.*)$/m,
    mount: / - cgroup \S* (?:\S*,)?cpu(?:,|$)/,
    files: ['cpu.cfs_quota_us', 'cpu.cfs_period_us'],
  },
  { group: /^0::(.*)$/m, mount: / - cgroup2 /, files: ['cpu.max'] },
];

/**
 * The default of a client's `threads`: one for each core that the process may run on, up to its
 * container's CPU limit. More would spend the quota early, and then all wait for the next period.
 * @public
 */
export async function defaultThreads(): Promise<number> {
  // Node 20 counts the affinity mask alone, and later ones overlook the limits of outer groups.
  return Math.min(availableParallelism(), await cpuLimit('/'));
}

/** The whole cores, at least one, that the process's groups allow. It reads the files under `root`. */
export async function cpuLimit(root: string): Promise<number> {
  const [groups, mounts] = await Promise.all([
    textOf(join(root, 'proc/self/cgroup')),
    textOf(join(root, 'proc/self/mountinfo')),
  ]);
  const limits = HIERARCHIES.flatMap((hierarchy) =>
    foldersOf(hierarchy, groups, mounts).map((folder) => limitIn(join(root, folder), hierarchy)),
  );
  return Math.max(1, Math.floor(Math.min(...(await Promise.all(limits)))));
}

/** The folder of the process's group, and of each group around it that a mount shows. */
function foldersOf(hierarchy: Hierarchy, groups: string, mounts: string): string[] {
  const group = hierarchy.group.exec(groups)?.[1];
  if (group === undefined) return [];
  const lines = mounts.split('\n').filter((line) => hierarchy.mount.test(line));
  return lines.flatMap((line) => {
    const [top = '/', mountPoint = '/'] = line.split(' ').slice(3, 5).map(unescaped);
    const names = posix.relative(top, group).split('/').filter(Boolean);
    if (names[0] === '..') return [];
    return [mountPoint, ...names.map((_, at) => join(mountPoint, ...names.slice(0, at + 1)))];
  });
}

/** A group with no limit has a quota of `max` or -1, or no such file. */
async function limitIn(folder: string, { files }: Hierarchy): Promise<number> {
  const texts = await Promise.all(files.map((name) => textOf(join(folder, name))));
  const [quota = 0, period = 0] = texts.join(' ').trim().split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? quota / period : Number.POSITIVE_INFINITY;
}

/** mountinfo writes spaces and backslashes in octal. */
function unescaped(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
}

function textOf(path: string): Promise<string> {
  return readFile(path, 'utf8').catch(() => '');
}
