import { readdirSync, readFileSync, statfsSync, truncateSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { evict, openOnnxFile } from '../src/onnx.js';
import { fileWith, folderWith, mappingsOf } from './samples.js';

const MIB = 2 ** 20;
const TMPFS = 0x01021994;
/** Its first byte makes it look like ONNX, and no two pages in a row are alike. */
const contentsOf = (length) =>
  Buffer.alloc(length, Buffer.from(Array.from({ length: 251 }, (_, at) => at + 8)));

function residentBytes(path) {
  const smaps = readFileSync('/proc/self/smaps', 'utf8');
  return 1024 * Number(/^Rss: +(\d+)/m.exec(smaps.slice(smaps.indexOf(path)))[1]);
}

function useTemporaryFolder(folder) {
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test('what a model keeps is aligned, and outlives its file', async () => {
  const contents = contentsOf(24 * MIB);
  const path = fileWith(contents);
  using file = await openOnnxFile(path);
  const ranges = [
    [7, 9 * MIB],
    [3, 5],
    [7, 9 * MIB],
    [24 * MIB - 1, 1],
    [9, 0],
  ];
  const views = ranges.map(([byteOffset, byteLength]) => file.bytes({ byteOffset, byteLength }));
  const kept = await file.keep(views);
  truncateSync(path);
  expect(mappingsOf(path)).toBe(0);
  for (const [at, [start, length]] of ranges.entries()) {
    expect(contents.subarray(start, start + length).equals(kept[at])).toBe(true);
    expect(kept[at].byteOffset % 64).toBe(0);
  }
  expect(kept[2].byteOffset).toBe(kept[0].byteOffset);
});

test('an evicted range leaves resident memory, and can still be read', async ({ skip }) => {
  skip(process.platform !== 'linux', 'only Linux has files with no name');
  const folder = folderWith();
  const { type, bavail, bsize } = statfsSync(folder);
  skip(type === TMPFS || bavail * bsize < 5 * 2 ** 30, 'the temporary folder is on no roomy disk');
  const contents = contentsOf(24 * MIB);
  using file = await openOnnxFile(fileWith(contents));
  const [kept] = await file.keep([file.bytes()]);
  useTemporaryFolder(folder);
  for (const _ of ['written', 'paged in again']) {
    await evict(kept.subarray(MIB + 1));
    expect(residentBytes(folder)).toBeLessThan(MIB);
    expect(contents.equals(kept)).toBe(true);
  }
  expect([mappingsOf(folder), readdirSync(folder)]).toEqual([1, []]);
});

test('bytes, a small file, a file in memory, and one with no folder to go to, all stay', async () => {
  const folder = folderWith();
  const [small, large] = [contentsOf(MIB), contentsOf(17 * MIB)];
  for (const [contents, source, options, temporary = folder] of [
    [large, large],
    [small, fileWith(small)],
    [large, fileWith(large), { inMemory: true }],
    [large, fileWith(large), {}, `${folder}/absent`],
  ]) {
    using file = await openOnnxFile(source, options);
    const [kept] = await file.keep([file.bytes()]);
    useTemporaryFolder(temporary);
    await evict(kept);
    await evict(kept);
    expect([contents.equals(kept), mappingsOf(folder)]).toEqual([true, 0]);
  }
});
