import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { defaultThreads } from '../src/backends/threads.js';
import { cpuLimit, memoryLimits } from '../src/control-groups.js';
import { scratchFolder } from './scratch.js';

vi.mock('node:os', { spy: true });

const V2 = '35 24 0:30 / /cg rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate';
const v1 = (controllers, top = '/') =>
  `40 32 0:35 ${top} /cg/${controllers} ro master:1 - cgroup cgroup rw,${controllers}`;
const quota = (folder, microseconds) => ({
  [`${folder}/cpu.cfs_quota_us`]: microseconds,
  [`${folder}/cpu.cfs_period_us`]: 100_000,
});

function limitWith(groups, mounts, files, read = cpuLimit) {
  const root = scratchFolder();
  const all = {
    'proc/self/cgroup': groups.join('\n'),
    'proc/self/mountinfo': ['24 1 8:1 / / rw - ext4 /dev/sda1 rw', ...mounts].join('\n'),
    ...files,
  };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return read(root);
}

test.for([
  ['400000 100000', 4],
  ['125000 50000', 2],
  ['20000 100000', 1],
  ['max 100000', Infinity],
  ['400000 0', Infinity],
  ['', Infinity],
])('version 2 reads "%s" as %d cores', async ([text, cores]) => {
  expect(await limitWith(['0::/'], [V2], { 'cg/cpu.max': text })).toBe(cores);
});

test('the tightest of the groups around the process holds, and no other', async () => {
  const files = {
    'cg/pods/cpu.max': '800000 100000',
    'cg/pods/a/cpu.max': '300000 100000',
    'cg/pods/a/app/cpu.max': 'max 100000',
    'cg/pods/b/cpu.max': '100000 100000',
  };
  expect(await limitWith(['0::/pods/a/app'], [V2], files)).toBe(3);
});

test('version 1 follows the cpu controller, beside others and an empty version 2', async () => {
  const groups = ['5:cpuset:/other', '4:cpu,cpuacct:/a/b', '0::/'];
  const files = {
    ...quota('cg/cpuset', 100_000),
    ...quota('cg/cpu,cpuacct/other', 100_000),
    ...quota('cg/cpu,cpuacct/a', 600_000),
    ...quota('cg/cpu,cpuacct/a/b', -1),
  };
  expect(await limitWith(groups, [v1('cpuset'), v1('cpu,cpuacct'), V2], files)).toBe(6);
});

test('a mount may show only the part of the hierarchy that is the container', async () => {
  const mounts = [v1('cpu', '/docker/my\\040app')];
  const files = quota('cg/cpu', 200_000);
  expect(await limitWith(['2:cpu:/docker/my app'], mounts, files)).toBe(2);
  expect(await limitWith(['2:cpu:/docker/another'], mounts, files)).toBe(Infinity);
});

test('a system with no control groups has no limit', async () => {
  expect(await cpuLimit(scratchFolder())).toBe(Infinity);
});

test('the default stays within the cores that the process may run on', async () => {
  vi.mocked(availableParallelism).mockReturnValueOnce(1);
  expect(await defaultThreads()).toBe(1);
});

test('a soft limit on memory is told from the one that kills', () => {
  const version1 = {
    'cg/memory/app/memory.limit_in_bytes': 4096,
    'cg/memory/app/memory.soft_limit_in_bytes': 256,
  };
  const limits = limitWith(['3:memory:/app'], [v1('memory')], version1, memoryLimits);
  expect(limits).toEqual({ hard: 4096, soft: 256 });
  const version2 = { 'cg/app/memory.max': 'max', 'cg/app/memory.high': 512 };
  expect(limitWith(['0::/app'], [V2], version2, memoryLimits)).toEqual({
    hard: Infinity,
    soft: 512,
  });
});
