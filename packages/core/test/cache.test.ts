import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  existsSync,
  readdirSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { blocking } from '../src/async/steps.js';
import { CompileCache, cacheKey } from '../src/saved/cache.js';
import { digest } from '../src/saved/digest.js';
import { scratchFolder } from './scratch.js';

const key = (digit) => String(digit).repeat(64);
const pathOf = (cache, digit) => join(cache.folder, `${key(digit)}.tpexe`);
const store = (cache, digit, length, fill = digit) =>
  cache.entry(key(digit)).store(async () => Buffer.alloc(length, fill));
const load = (cache, digit) => cache.entry(key(digit)).load(async (bytes) => bytes);
const stored = (cache) => [1, 2, 3, 4].filter((digit) => existsSync(pathOf(cache, digit)));

describe('its size', () => {
  test('is kept by removing what was used longest ago', async () => {
    const cache = new CompileCache(scratchFolder(), 300);
    for (const digit of [1, 2, 3]) {
      await store(cache, digit, 100);
      utimesSync(pathOf(cache, digit), digit, digit);
    }
    await load(cache, 1);
    await store(cache, 4, 100);
    expect(stored(cache)).toEqual([1, 3, 4]);
  });

  test('never costs the newest entry, whatever the clocks say', async () => {
    const cache = new CompileCache(scratchFolder(), 100);
    await store(cache, 1, 100);
    utimesSync(pathOf(cache, 1), 4e9, 4e9);
    await store(cache, 2, 100);
    expect(stored(cache)).toEqual([2]);
  });

  test('is not given up to one entry that cannot fit', async () => {
    const cache = new CompileCache(scratchFolder(), 100);
    await store(cache, 1, 100);
    await store(cache, 2, 101);
    expect(stored(cache)).toEqual([1]);
  });

  test("counts what a crash left behind, and spares the user's files", async () => {
    const cache = new CompileCache(scratchFolder(), 100);
    writeFileSync(`${pathOf(cache, 1)}.${crypto.randomUUID()}.partial`, Buffer.alloc(50));
    writeFileSync(join(cache.folder, 'notes.tpexe'), Buffer.alloc(500));
    await store(cache, 2, 100);
    expect(readdirSync(cache.folder).sort()).toEqual([`${key(2)}.tpexe`, 'notes.tpexe']);
  });
});

describe('with many entries', () => {
  /** Entries of 100 bytes, as an earlier release left them, the least recently used first. */
  function plant(folder, count, first = 0) {
    return Array.from({ length: count }, (_, at) => {
      const path = join(folder, `${String(first + at).padStart(64, 'a')}.tpexe`);
      writeFileSync(path, Buffer.alloc(100), { mode: 0o600 });
      utimesSync(path, first + at + 1, first + at + 1);
      return path;
    });
  }
  const totalOf = async (cache) => (await cache.files()).reduce((sum, { size }) => sum + size, 0);

  test('a write looks at none of them, in a new process too', async () => {
    const cache = new CompileCache(scratchFolder(), 2 ** 20);
    plant(cache.folder, 500);
    await store(cache, 1, 100);
    const script = `
      import fs from 'node:fs/promises';
      const calls = { stat: 0, readdir: 0 };
      for (const name in calls) {
        const real = fs[name];
        fs[name] = (...args) => (calls[name]++, real(...args));
      }
      const { cachedBytes } = await import('@tensorport/core/backend');
      await (await cachedBytes('tool', 'source', {})).write(Uint8Array.of(1));
      process.on('exit', () => console.log(JSON.stringify(calls)));`;
    const env = { TENSORPORT_COMPILE_CACHE: cache.folder };
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { env });
    expect(JSON.parse(printed)).toEqual({ stat: 4, readdir: 0 });
    expect(await cache.files()).toHaveLength(502);
  });

  test('the size holds after each write, and the least recently used go', async () => {
    const cache = new CompileCache(scratchFolder(), 10_000);
    const planted = plant(cache.folder, 90);
    await cache.entry('0'.padStart(64, 'a')).load(async () => {});
    for (const [digit, length] of [300, 300, 300, 2000, 100, 900].entries()) {
      await store(cache, digit, length);
      expect(await totalOf(cache)).toBeLessThanOrEqual(10_000);
    }
    const [used, ...others] = planted.map((path) => existsSync(path));
    expect([used, others[0], others.at(-1)]).toEqual([true, false, true]);
    expect(others).toEqual(others.toSorted());
    expect(stored(cache)).toEqual([1, 2, 3, 4]);
  });

  test('those that came by other means are found, without holding up the write', async () => {
    const cache = new CompileCache(scratchFolder(), 50_000);
    plant(cache.folder, 100);
    await store(cache, 1, 100);
    const planted = plant(cache.folder, 1500, 100);
    await store(cache, 2, 100);
    expect(existsSync(planted[0])).toBe(true);
    await expect.poll(() => totalOf(cache), { timeout: 30_000 }).toBe(45_000);
    expect(stored(cache)).toEqual([1, 2]);
  });

  test('clearing leaves nothing', async () => {
    const cache = new CompileCache(scratchFolder(), 2 ** 20);
    plant(cache.folder, 50);
    await store(cache, 1, 100);
    expect(await cache.clear()).toHaveLength(51);
    expect(readdirSync(cache.folder)).toEqual([]);
  });
});

test('a reader sees one whole entry while writers race', async () => {
  const cache = new CompileCache(join(scratchFolder(), 'not/there/yet'), 2 ** 30);
  const length = 2 ** 22;
  await Promise.all([1, 2, 3].map((digit) => store(cache, digit, length)));
  expect(stored(cache)).toEqual([1, 2, 3]);
  let isWriting = true;
  const writes = Promise.all([5, 6, 7, 8].map((fill) => store(cache, 1, length, fill)));
  writes.then(() => {
    isWriting = false;
  });
  while (isWriting) {
    const bytes = await load(cache, 1);
    expect(bytes.equals(Buffer.alloc(length, bytes[0]))).toBe(true);
  }
  expect(readdirSync(cache.folder)).toHaveLength(3);
});

test('entries are private, and one that others can write is a miss', async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows has no mode bits');
  const cache = new CompileCache(join(scratchFolder(), 'cache'), 100);
  await store(cache, 1, 10);
  expect(statSync(cache.folder).mode & 0o777).toBe(0o700);
  expect(statSync(pathOf(cache, 1)).mode & 0o777).toBe(0o600);
  expect(await load(cache, 1)).toHaveLength(10);
  chmodSync(pathOf(cache, 1), 0o666);
  expect(await load(cache, 1)).toBeUndefined();
});

test('a folder that others can write to is neither read nor written', async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows has no mode bits');
  const cache = new CompileCache(scratchFolder(), 100);
  await store(cache, 1, 10);
  for (const mode of [0o770, 0o707, 0o1777]) {
    chmodSync(cache.folder, mode);
    await store(cache, 2, 10);
    expect([await cache.isExposed(), await load(cache, 1)]).toEqual([true, undefined]);
  }
  chmodSync(cache.folder, 0o755);
  expect(stored(cache)).toEqual([1]);
  expect(await load(cache, 1)).toHaveLength(10);
});

test("another user's entry or folder is a miss", async ({ skip }) => {
  skip(process.getuid?.() !== 0, 'only root can give a file away');
  const cache = new CompileCache(scratchFolder(), 100);
  await store(cache, 1, 10);
  for (const path of [cache.folder, pathOf(cache, 1)]) {
    chownSync(path, 12345, 0);
    expect(await load(cache, 1)).toBeUndefined();
    chownSync(path, 0, 0);
    expect(await load(cache, 1)).toHaveLength(10);
  }
});

test("a pipe in an entry's place is a miss, and not a hang", async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows has no mkfifo');
  const cache = new CompileCache(scratchFolder(), 100);
  execFileSync('mkfifo', ['-m', '600', pathOf(cache, 1)]);
  expect(await load(cache, 1)).toBeUndefined();
  await store(cache, 1, 10);
  expect(await load(cache, 1)).toHaveLength(10);
});

test('a folder that cannot be made is a miss, and not a hang', async ({ skip }) => {
  skip(process.platform !== 'linux', 'only Linux has /proc');
  const cache = new CompileCache('/proc/tensorport/compile', 100);
  await store(cache, 1, 10);
  expect(await load(cache, 1)).toBeUndefined();
});

test('the environment places it, sizes it and turns it off', () => {
  const configure = (folder, megabytes) => {
    vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
    vi.stubEnv('TENSORPORT_COMPILE_CACHE_MB', megabytes);
    return CompileCache.fromEnvironment();
  };
  const folder = scratchFolder();
  vi.stubEnv('XDG_CACHE_HOME', folder);
  expect(configure()).toEqual({ folder: join(folder, 'tensorport/compile'), maxBytes: 2 ** 30 });
  expect(configure(folder, '2')).toEqual({ folder, maxBytes: 2 ** 21 });
  expect(configure(folder, 'lots').maxBytes).toBe(2 ** 30);
  expect([configure('off'), configure(folder, '0')]).toEqual([undefined, undefined]);
});

describe('its key', () => {
  const keyOf = ({ backend = 'b', fingerprint, program, constants = [], options = {} }) =>
    cacheKey(
      { backend, compiler: { fingerprint: { runtime: 'r', features: [], ...fingerprint } } },
      { format: 'f', source: 's', ...program },
      constants,
      options,
    );

  test('changes with everything that shapes the code', async () => {
    const values = [1, 1n, '1', null, Number.NaN, new Map([[1, 1]]), new Map([[1, 2]]), () => 1];
    const variants = [
      {},
      { backend: 'c' },
      { fingerprint: { runtime: 'q' } },
      { fingerprint: { features: ['avx'] } },
      { fingerprint: { settings: 'fast' } },
      { program: { format: 'g' } },
      { program: { source: 't' } },
      { program: { grid: [1] } },
      { constants: [{ dtype: 'int8', shape: [1] }] },
      { constants: [{ dtype: 'int8', shape: [2] }] },
      { options: { entryPoint: 'other' } },
      ...values.map((own) => ({ options: { own } })),
    ];
    expect(new Set(await Promise.all(variants.map(keyOf))).size).toBe(variants.length);
  });

  test('is refused with a code for options that contain themselves', async () => {
    const options = { own: {} };
    options.own = options;
    await expect(keyOf({ options })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  });

  test('ignores the signal', async () => {
    const options = { signal: new AbortController().signal };
    expect(await keyOf({ options })).toBe(await keyOf({}));
  });

  test('hashes long text in steps, without cutting a character', () => {
    const text = `a${'😀'.repeat(2 ** 20)}`;
    expect([...digest([text])].length).toBeGreaterThan(4);
    expect(blocking(digest([text]))).toEqual(createHash('sha256').update(text).digest());
  });
});
