// The limits that Linux's control groups put on this process. Each function reads the files under `root`.

import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { throwIfShortage } from './system-errors.js';

/** The whole cores, at least one, that the process may use. */
export function cpuLimit(root: string): number {
  const limits = readGroups(
    root,
    'cpu',
    ['cpu.cfs_quota_us', 'cpu.cfs_period_us'],
    ['cpu.max'],
  ).map(
    // A group with no limit has a quota of `max` or -1, or no such file.
    ([quota = 0, period = 0]) => (quota > 0 && period > 0 ? quota / period : Infinity),
  );
  return Math.max(1, Math.floor(Math.min(...limits)));
}

/** The bytes at which the process is killed, and those at which it is only slowed. */
export function memoryLimits(root: string): { hard: number; soft: number } {
  const least = (version1: string, version2: string): number =>
    Math.min(...readGroups(root, 'memory', [version1], [version2]).map(([n]) => n || Infinity));
  return {
    hard: least('memory.limit_in_bytes', 'memory.max'),
    soft: least('memory.soft_limit_in_bytes', 'memory.high'),
  };
}

/** One of the two versions of control groups. A system may mount both. */
interface Hierarchy {
  /** Finds the process's group in /proc/self/cgroup. */
  readonly group: RegExp;
  /** Finds the hierarchy's lines in /proc/self/mountinfo. */
  readonly mount: RegExp;
  readonly files: readonly string[];
}

/** The numbers in the files of the process's group, and in those of each group around it. */
function readGroups(
  root: string,
  controller: string,
  version1: readonly string[],
  version2: readonly string[],
): number[][] {
  const hierarchies: Hierarchy[] = [
    {
      group: new RegExp(`^\\d+:(?:[^:\\n]*,)?${controller}(?:,[^:\\n]*)?:(.*)$`, 'm'),
      mount: new RegExp(` - cgroup \\S* (?:\\S*,)?${controller}(?:,|$)`),
      files: version1,
    },
    { group: /^0::(.*)$/m, mount: / - cgroup2 /, files: version2 },
  ];
  const groups = textOf(join(root, 'proc/self/cgroup'));
  const mounts = textOf(join(root, 'proc/self/mountinfo'));
  return hierarchies.flatMap((hierarchy) =>
    foldersOf(hierarchy, groups, mounts).map((folder) => {
      const texts = hierarchy.files.map((name) => textOf(join(root, folder, name)));
      return texts.join(' ').trim().split(/\s+/).map(Number);
    }),
  );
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

/** mountinfo writes spaces and backslashes in octal. */
function unescaped(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
}

/** These files are in the kernel's memory, so reading one never waits for a disk. */
function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throwIfShortage("the container's limits cannot be read", error);
    return '';
  }
}
