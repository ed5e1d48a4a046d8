import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { chmod, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Client, CompileOptions } from '../../api.js';
import { playQuietly } from '../child-process.js';
import { expectArithmetic } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

/** Compiles, checks the values, and says whether the cache answered. */
async function isHit(subject: Subject, client: Client, options?: CompileOptions): Promise<boolean> {
  const events: unknown[] = [];
  const listener = (event: unknown): number => events.push(event);
  subscribe('tensorport:compile', listener);
  try {
    await expectArithmetic(await (await subject.arithmetic(client, options)).run([A, B]));
  } finally {
    unsubscribe('tensorport:compile', listener);
  }
  expect(events).toMatchObject([{ backend: client.backend, cached: expect.any(Boolean) }]);
  return (events[0] as { cached: boolean }).cached;
}

export const cache: Checks = {
  async secondProcessCompilesNothing(subject) {
    if (!subject.runsPrograms) subject.skip('the backend runs no programs');
    expect(playQuietly(subject, 'useAndForget')).toEqual([false]);
    expect(playQuietly(subject, 'useAndForget')).toEqual([true]);
  },

  async keyCoversProgramAndOptions(subject, client) {
    await client.compile(subject.programs.sumAndDifference([5]));
    expect(await isHit(subject, client)).toBe(false);
    expect(await isHit(subject, client)).toBe(true);
    expect(await isHit(subject, client, { entryPoint: 'main' })).toBe(false);
    expect(await isHit(subject, client, { entryPoint: 'main' })).toBe(true);
    expect(await isHit(subject, client, { cache: false })).toBe(false);
  },

  async damageIsAMiss(subject, client) {
    await isHit(subject, client);
    const [name = ''] = await readdir(subject.cacheFolder);
    const path = join(subject.cacheFolder, name);
    const whole = await readFile(path);
    const flipped = Buffer.concat([whole.subarray(0, -1), Buffer.of(~(whole.at(-1) ?? 0))]);
    for (const damaged of [Buffer.alloc(0), whole.subarray(0, whole.length >> 1), flipped]) {
      await writeFile(path, damaged);
      expect(await isHit(subject, client)).toBe(false);
      expect(await isHit(subject, client)).toBe(true);
    }
  },

  async whatOthersCanWriteIsAMiss(subject, client) {
    if (process.platform === 'win32') subject.skip('Windows has no mode bits');
    await isHit(subject, client);
    await chmod(subject.cacheFolder, 0o777);
    expect(await isHit(subject, client)).toBe(false);
    await chmod(subject.cacheFolder, 0o700);
    expect(await isHit(subject, client)).toBe(true);
    const [name = ''] = await readdir(subject.cacheFolder);
    await chmod(join(subject.cacheFolder, name), 0o660);
    expect(await isHit(subject, client)).toBe(false);
  },

  async unwritableFolderIsAMiss(subject, client) {
    await mkdir(subject.cacheFolder, { mode: 0o500 });
    expect(await isHit(subject, client)).toBe(false);
    await chmod(subject.cacheFolder, 0o700);
    // Permissions do not stop root, but a file in the folder's way stops anyone.
    await writeFile(join(subject.folder, 'file'), '');
    process.env.TENSORPORT_COMPILE_CACHE = join(subject.folder, 'file', 'cache');
    expect(await isHit(subject, client)).toBe(false);
    expect(await isHit(subject, client)).toBe(false);
  },
};
