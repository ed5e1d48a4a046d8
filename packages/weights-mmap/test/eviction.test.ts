import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evict, openOnnxFile } from '../src/onnx.js';
import { fileWith } from './samples.js';

const MIB = 2 ** 20;
/** Its first byte makes it look like ONNX. */
const contentsOf = (length) => Buffer.alloc(length, 0x08);

function residentBytes(path) {
  const smaps = readFileSync('/proc/self/smaps', 'utf8');
  return 1024 * Number(/^Rss: +(\d+)/m.exec(smaps.slice(smaps.indexOf(path)))[1]);
}

test('an evicted range leaves resident memory, and can still be read', async ({ skip }) => {
  skip(process.platform !== 'linux', 'only Linux lists the resident pages of each mapping');
  const contents = contentsOf(24 * MIB);
  const path = fileWith(contents);
  using file = await openOnnxFile(path);
  expect(contents.equals(file.bytes())).toBe(true);
  await evict(file.bytes({ byteOffset: MIB + 1 }).subarray(MIB));
  expect(residentBytes(path)).toBeLessThan(8 * MIB);
  expect(contents.equals(file.bytes())).toBe(true);
});

test('a copy has no file to come back from, and so stays', async () => {
  const contents = contentsOf(MIB);
  for (const source of [contents, fileWith(contents)]) {
    using file = await openOnnxFile(source);
    await evict(file.bytes());
    expect(contents.equals(file.bytes())).toBe(true);
  }
});
