import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, test, vi } from 'vitest';

const APP = fileURLToPath(new URL('./fixtures/use-cache.mjs', import.meta.url));
const [MISSES, HITS] = ['miss miss miss', 'hit hit hit'];
const OWN_MOUNTS = ['unshare', '--map-root-user', '--mount'];

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tensorport-cache-'));
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
  return () => rmSync(folder, { recursive: true });
});

/** The lines that a shell script prints, in which `app` is the app and `$cache` its cache. */
async function shell(script: string, wrapper: string[] = []) {
  const prelude = 'node=$0 app=$1 cache=$2; app() { "$node" "$app" "$@"; }; set -e';
  const [command, ...rest] = [...wrapper, 'sh', '-c', `${prelude}; ${script}`];
  const args = [...rest, process.execPath, APP, folder];
  const { stdout, stderr } = await promisify(execFile)(command, args);
  expect(stderr).toBe('');
  return stdout.trim().split('\n');
}

test('eight processes fill one cache', async () => {
  await Promise.all(Array.from({ length: 8 }, () => shell('app')));
  expect(readdirSync(folder)).toEqual(Array(3).fill(expect.stringMatching(/\.tpexe$/)));
  expect(await shell('app')).toEqual([HITS]);
});

test.for([1, 2, 3])('a kill at change %i of a write costs a compile', async (change) => {
  expect(spawnSync(process.execPath, [APP, String(change)]).signal).toBe('SIGKILL');
  expect(await shell('app; app')).toEqual([expect.stringMatching(/miss$/), HITS]);
});

test('a limit on the size of files costs the compiles, and leaves nothing behind', async () => {
  expect(await shell('ulimit -f 1; app; app')).toEqual([MISSES, MISSES]);
  expect(readdirSync(folder)).toEqual([]);
});

describe('on a disk of its own', () => {
  const mount = 'mount -t tmpfs -o size=256k,mode=700 cache "$cache"';
  beforeEach(async ({ skip }) => {
    await shell(mount, OWN_MOUNTS).catch(() => skip('this user cannot mount a file system'));
  });

  test('a full one costs the compiles, until there is room', async () => {
    const fill = 'head -c 256k /dev/zero > "$cache/ballast"';
    const script = `${mount}; ${fill}; app; ls "$cache"; rm "$cache/ballast"; app; app`;
    expect(await shell(script, OWN_MOUNTS)).toEqual([MISSES, 'ballast', MISSES, HITS]);
  });

  test('a read-only one serves what it has, and costs the other compiles', async () => {
    const remount = (mode) => `mount -o remount,${mode} "$cache"`;
    const script = [mount, remount('ro'), 'app', remount('rw'), 'app', remount('ro'), 'app'];
    expect(await shell(script.join('; '), OWN_MOUNTS)).toEqual([MISSES, MISSES, HITS]);
  });
});
