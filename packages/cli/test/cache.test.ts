import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { cachedBytes } from '@tensorport/core/backend';
import { expect, test, vi } from 'vitest';
import { reportOf, scratch } from './command-line.js';

const file = scratch();

test('counts and clears its own entries, and no other file', async () => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', file('.'));
  const others = ['mine.tpexe', 'notes.txt'];
  for (const name of others) file(name, 'kept');
  for (const source of ['a', 'b'])
    await (await cachedBytes('tool', source, {})).write(Uint8Array.of(1));
  expect((await reportOf('cache')).json).toMatchObject({ folder: file('.'), entries: 2 });
  expect((await reportOf('cache', 'clear')).json).toMatchObject({ removed: { entries: 2 } });
  expect(readdirSync(file('.')).sort()).toEqual(others);
});

test('takes a folder that does not exist as empty, and does not make it', async () => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', file('absent'));
  expect((await reportOf('cache', 'show')).json).toMatchObject({ entries: 0, byteLength: 0 });
  expect(existsSync(file('absent'))).toBe(false);
});

test('says so if others can write to the folder', async () => {
  const folder = file('shared');
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
  mkdirSync(folder, { mode: 0o700 });
  expect((await reportOf('cache')).json).toMatchObject({ exposed: false });
  chmodSync(folder, 0o777);
  expect((await reportOf('cache')).json).toMatchObject({ exposed: true });
});

test('says so if the cache is off', async () => {
  expect((await reportOf('cache', 'clear')).json).toEqual({ enabled: false });
});
