// Each case, for a short while.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import * as filePages from '../src/file-pages.js';
import { watchGrowth } from '../src/growth.js';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));

const soak = (words: string, env = {}) =>
  promisify(execFile)(process.execPath, [MAIN, ...words.split(' ')], {
    env: { ...process.env, ...env },
  });

test.concurrent.for([
  'executable-runs --runs 10000',
  'executable-runs-forgotten --runs 10000',
  'model-runs --runs 5000',
  'model-runs-forgotten --runs 5000',
  'loads --loads 40',
  'loads-forgotten --loads 80',
  'model-runs --runs 5000 --backend pjrt',
  'executable-runs-forgotten --runs 10000 --backend pjrt',
  'loads-forgotten --loads 80 --backend pjrt',
  'loads-forgotten --loads 40 --backend iree',
])('memory is flat in %s', async (words, { expect }) => {
  expect((await soak(words)).stdout).toMatch(/MiB to \d+ MiB/);
});

test.concurrent.for(['cpu', 'pjrt'])(
  'callers get right results on %s',
  async (backend, { expect }) => {
    const { stdout } = await soak(`callers --seconds 3 --backend ${backend}`);
    expect(stdout).toMatch(/[1-9]\d* right, [1-9]\d* aborted/);
  },
);

test('a server answers rightly among malformed and abandoned requests', {
  timeout: 900_000,
}, async () => {
  const { stdout } = await soak('server --seconds 4');
  expect(stdout).toMatch(/[1-9]\d* right, [1-9]\d* refused, [1-9]\d* abandoned/);
});

/** It prints the share of its tensors that was alive at once. */
const FORGETFUL = `
  import { createClient, hostTensor } from '@tensorport/core';
  import pjrt from '@tensorport/pjrt';
  const client = await createClient(pjrt);
  for (let count = 0; count < 40_000; count++) {
    await client.tensor(hostTensor('uint8', [], [1]));
    if (count % 100 === 0) await new Promise(setImmediate);
  }
  console.log(client.devices[0].memoryStats().peakBytesInUse / 40_000);
`;

// Each takes kilobytes in the runtime, which a short run is not sure to show in resident memory.
test('tiny forgotten tensors are collected though the heap has room to spare', async () => {
  const words = ['--initial-old-space-size=512', '--input-type=module', '--eval', FORGETFUL];
  const { stdout } = await promisify(execFile)(process.execPath, words);
  expect(Number.parseFloat(stdout)).toBeLessThan(0.75);
});

test('a case that fails gives an exit code', () =>
  expect(
    soak('loads --backend pjrt', { PJRT_NAMES_AND_LIBRARY_PATHS: 'cpu:/nowhere.so' }),
  ).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('loads failed'),
  }));

test.for([
  ['a leak', [100, 106, 106, 112, 112], [], 'grew'],
  ['a leak while as much code is dropped', [100, 100, 100, 100, 100], [50, 44, 44, 38], 'grew'],
  ['garbage that piles up', [100, 400, 100], [], 'garbage'],
])('%s is a failure', async ([, mebibytes, inFiles, part]) => {
  vi.stubGlobal('gc', () => {});
  using rss = vi.spyOn(process.memoryUsage, 'rss');
  for (const size of mebibytes) rss.mockReturnValueOnce(size * 2 ** 20);
  using files = vi.spyOn(filePages, 'residentFileBytes').mockReturnValue(0);
  for (const size of inFiles) files.mockReturnValueOnce(size * 2 ** 20);
  const { failures } = await watchGrowth({ warmUp: 0, count: 1 }, async () => {});
  expect(failures).toEqual([expect.stringContaining(part)]);
});

test("Node's own code is seen as pages of files", () => {
  expect(filePages.residentFileBytes()).toBeGreaterThan(2 ** 20);
  expect(filePages.residentFileBytes()).toBeLessThan(process.memoryUsage.rss());
});
