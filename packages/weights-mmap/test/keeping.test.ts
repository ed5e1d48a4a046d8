import {
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  statfsSync,
  truncateSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WeightsContext } from '../src/index.js';
import { evict, openOnnxFile, readTensor } from '../src/onnx.js';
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

test('external data past a gibibyte is kept, in tensors and whole', async () => {
  const GIB = 2 ** 30;
  const graph = new GraphBuilder();
  for (const offset of [GIB + 2, GIB - 2, 0]) {
    graph.weight({ dtype: 'uint8', shape: [4], external: { location: 'data', offset } });
  }
  const folder = folderWith({ model: graph.toModel(), data: 'abcd' });
  const descriptor = openSync(join(folder, 'data'), 'r+');
  writeSync(descriptor, 'efghijkl', GIB - 2);
  closeSync(descriptor);
  const textOf = (views) => views.map((view) => Buffer.from(view.subarray(-6)).toString());

  const viewsIn = async (file) =>
    file.viewExternal(
      await file.parse(function* (_, main) {
        const tensors = [];
        for (const message of main.messages(5)) tensors.push(yield* readTensor(message));
        return tensors;
      }),
    );
  using inTensors = await openOnnxFile(join(folder, 'model'));
  expect(textOf(await inTensors.keep(await viewsIn(inTensors)))).toEqual(['ijkl', 'efgh', 'abcd']);
  using whole = await openOnnxFile(join(folder, 'model'));
  await viewsIn(whole);
  expect(textOf((await whole.keepWhole()).get('data'))).toEqual(['\0\0\0\0ef', 'ghijkl']);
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

test("any view of a mapped file can be evicted, as a checkpoint's tensors are", async ({
  skip,
}) => {
  skip(process.platform !== 'linux', 'only Linux says what of a mapping is resident');
  const contents = contentsOf(8 * MIB);
  const path = fileWith(contents);
  using context = new WeightsContext();
  const view = (await context.map(path)).bytes();
  expect(contents.equals(view)).toBe(true);
  await evict(view);
  expect(residentBytes(path)).toBeLessThan(MIB);
  expect(contents.equals(view)).toBe(true);
});

test('neighbours that are evicted together share a file, and can be evicted again', async ({
  skip,
}) => {
  const folder = folderWith();
  const { type, bavail, bsize } = statfsSync(folder);
  skip(
    process.platform !== 'linux' || type === TMPFS || bavail * bsize < 5 * 2 ** 30,
    'nothing spills',
  );
  const contents = contentsOf(13 * MIB);
  // Each is too short for a file of its own, and in the model a few bytes lie between them.
  const ranges = Array.from({ length: 130 }, (_, at) => [
    { byteOffset: at * 100_010, byteLength: 100_001 },
    { byteOffset: at * 100_010 + 100_001, byteLength: 9 },
  ]).flat();
  using file = await openOnnxFile(fileWith(contents));
  const kept = await file.keep(ranges.map((range) => file.bytes(range)));
  useTemporaryFolder(folder);
  for (const _ of ['written', 'paged in again']) {
    await Promise.all(kept.map(evict));
    expect(residentBytes(folder)).toBeLessThan(MIB);
    const joined = Buffer.concat(kept);
    expect(joined.equals(contents.subarray(0, joined.length))).toBe(true);
  }
  expect(mappingsOf(folder)).toBe(1);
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
