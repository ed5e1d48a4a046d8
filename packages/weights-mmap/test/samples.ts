// Small files, written straight from the formats' descriptions, and what tests ask of the system.

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished } from 'vitest';

/** A folder with these files in it, which is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tensorport-weights-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

export const fileWith = (contents, name = 'model.bin') =>
  join(folderWith({ [name]: contents }), name);

export const floatBytes = (...values) => Buffer.from(new Float32Array(values).buffer);

/** A safetensors file whose data starts `shift` bytes after a multiple of 64. */
export function safetensors(header, data = Buffer.alloc(0), shift = 0) {
  const json = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  const start = Buffer.alloc(Math.ceil((8 + json.length) / 64) * 64 + shift, ' ');
  start.writeBigUInt64LE(BigInt(start.length - 8));
  json.copy(start, 8);
  return Buffer.concat([start, data]);
}

export const floats = (start, count) => ({
  dtype: 'F32',
  shape: [count],
  data_offsets: [start, start + 4 * count],
});

/** One float32 vector. */
export const vector = (name, values, shift = 0) =>
  safetensors({ [name]: floats(0, values.length) }, floatBytes(...values), shift);

export const mappingsOf = (path) =>
  readFileSync('/proc/self/maps', 'utf8')
    .split('\n')
    .filter((line) => line.includes(path)).length;

export async function collectGarbage() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await setTimeout(10);
}

export const expectUnmapped = (path) =>
  expect.poll(() => collectGarbage().then(() => mappingsOf(path)), { timeout: 20_000 }).toBe(0);

export async function expectError(work, code, ...parts) {
  const error = await (async () => (typeof work === 'function' ? work() : work))().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code });
  for (const part of parts) expect(error.message).toContain(part);
}
