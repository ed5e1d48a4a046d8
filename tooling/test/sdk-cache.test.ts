import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { strToU8, type Zippable, zipSync } from 'fflate';
import { beforeEach, expect, test, vi } from 'vitest';
import { fetchSdk } from '../src/sdk/cache.js';
import type { Sdk } from '../src/sdk/pins.js';
import { createFolder, type Files } from './sandbox.js';

const wheelName = 'toy-1.0-py3-none-any.whl';
let cache: string;
let index: string;

beforeEach(() => {
  cache = createFolder();
  index = createFolder();
  vi.stubEnv('TENSORPORT_SDK_CACHE', cache);
  vi.stubEnv('PIP_NO_INDEX', '1');
  vi.stubEnv('PIP_FIND_LINKS', new URL(`file://${index}`).href);
});

/** Builds a wheel, offers it to pip and returns its pin. */
function publish(extraFiles: Files = {}): Sdk {
  const files: Files = {
    'toy-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n',
    'toy-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'toy/include/toy.h': 'int toy();',
    'toy/tool': '#!/bin/sh\necho toy',
    'toy/tool.py': 'not wanted',
    ...extraFiles,
  };
  const entries: Zippable = {};
  for (const [name, text] of Object.entries(files)) {
    const mode = text.startsWith('#!') ? 0o100777 : 0o100666;
    entries[name] = [strToU8(text), { os: 3, attrs: mode * 2 ** 16 }];
  }
  const bytes = zipSync(entries);
  writeFileSync(join(index, wheelName), bytes);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  const wheel = { kind: 'wheel', machine: 'x86_64', sha256 } as const;
  return {
    package: 'toy',
    version: '1.0',
    archives: { x64: wheel, arm64: wheel },
    members: { 'toy/include/': 'include/', 'toy/tool': 'bin/tool' },
  };
}

function fetchInProcess(sdk: Sdk): ResultPromise<{ reject: false }> {
  const module = new URL('../dist/sdk/cache.js', import.meta.url);
  const script = `import { fetchSdk } from '${module}';
    console.log(await fetchSdk(${JSON.stringify(sdk)}));`;
  return execa(process.execPath, ['--input-type=module', '--eval', script], { reject: false });
}

function listTree(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
}

test('unpacks only the pinned members, and keeps programs executable', async () => {
  const folder = await fetchSdk(publish());

  expect(listTree(folder)).toEqual(['bin', 'bin/tool', 'include', 'include/toy.h']);
  expect(readFileSync(join(folder, 'include/toy.h'), 'utf8')).toBe('int toy();');
  expect((await execa(join(folder, 'bin/tool'))).stdout).toBe('toy');
  expect(statSync(join(folder, 'bin/tool')).mode & 0o022).toBe(0);
  expect(readdirSync(cache)).toEqual([basename(folder)]);
});

test('a cached SDK needs neither pip nor an index', async () => {
  const sdk = publish();
  const folder = await fetchSdk(sdk);
  rmSync(join(index, wheelName));
  vi.stubEnv('PATH', '');

  expect(await fetchSdk(sdk)).toBe(folder);
});

test('a changed list of members is fetched anew', async () => {
  const sdk = publish();
  await fetchSdk(sdk);

  const folder = await fetchSdk({ ...sdk, members: { 'toy/tool.py': 'tool.py' } });
  expect(listTree(folder)).toEqual(['tool.py']);
});

test('refuses a wheel with the wrong hash, and leaves nothing behind', async () => {
  const sdk = publish();
  const served = publish({ 'toy/include/toy.h': 'int other();' });

  await expect(fetchSdk(sdk)).rejects.toThrow(
    `${wheelName} must have the SHA-256 ${sdk.archives.x64.sha256}, ` +
      `but has ${served.archives.x64.sha256}`,
  );
  expect(readdirSync(cache)).toEqual([]);
});

test('names a member that the wheel lacks, and leaves nothing behind', async () => {
  const sdk = publish();

  await expect(
    fetchSdk({ ...sdk, members: { ...sdk.members, 'toy/lib/': 'lib/' } }),
  ).rejects.toThrow(`${wheelName} has no toy/lib/`);
  expect(readdirSync(cache)).toEqual([]);
});

test("passes on pip's reason when a download fails", async () => {
  await expect(fetchSdk({ ...publish(), version: '2.0' })).rejects.toThrow(
    /pip could not download toy==2\.0.*No matching distribution/s,
  );
  expect(readdirSync(cache)).toEqual([]);
});

test('says so when the cache cannot be written', async () => {
  vi.stubEnv('TENSORPORT_SDK_CACHE', join(createFolder({ file: '' }), 'file', 'cache'));

  await expect(fetchSdk(publish())).rejects.toThrow(/cannot be written\. Set TENSORPORT_SDK_CACHE/);
});

test('concurrent processes share one download', async () => {
  const sdk = publish();

  const results = await Promise.all([1, 2, 3].map(() => fetchInProcess(sdk)));

  const folder = await fetchSdk(sdk);
  expect(results.map(({ stdout }) => stdout)).toEqual([folder, folder, folder]);
  expect(results.filter(({ stderr }) => stderr.includes('Fetching toy'))).toHaveLength(1);
  expect(readdirSync(cache)).toEqual([basename(folder)]);
});

test('a fetch that is killed while it unpacks leaves nothing that passes for an SDK', async () => {
  const headers = Array.from({ length: 2000 }, (_, i) => [`toy/include/${i}.h`, `int f${i}();`]);
  const sdk = publish(Object.fromEntries(headers));

  const victim = fetchInProcess(sdk);
  await vi.waitUntil(hasStartedUnpacking, { interval: 5, timeout: 60_000 });
  victim.kill('SIGKILL');
  expect((await victim).signal).toBe('SIGKILL');
  const leftovers = readdirSync(cache);

  const folder = await fetchSdk(sdk);
  expect(leftovers).not.toContain(basename(folder));
  expect(readdirSync(join(folder, 'include'))).toHaveLength(headers.length + 1);
  expect(readdirSync(cache)).toEqual([basename(folder)]);
});

function hasStartedUnpacking(): boolean {
  return readdirSync(cache).some((name) => existsSync(join(cache, name, 'unpacked/include/0.h')));
}
