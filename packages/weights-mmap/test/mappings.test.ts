import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import weightsMmap, { openWeights, WeightsContext } from '../src/index.js';
import {
  collectGarbage,
  expectError,
  expectUnmapped,
  fileWith,
  floatBytes,
  floats,
  folderWith,
  mappingsOf,
  safetensors,
  vector,
} from './samples.js';

const text = (mapping) => Buffer.from(mapping.bytes()).toString();

test('a file is mapped once, however its path is spelled', async () => {
  const folder = folderWith({ 'données/模型.bin': 'abc' });
  const path = join(folder, 'données/模型.bin');
  fs.symlinkSync(path, join(folder, 'soft'));
  fs.linkSync(path, join(folder, 'hard'));
  const spellings = [
    path,
    relative('.', path),
    pathToFileURL(path),
    `${folder}/données/../données//模型.bin`,
    join(folder, 'soft'),
    join(folder, 'hard'),
  ];
  using context = new WeightsContext();
  const together = await Promise.all(spellings.map((spelling) => context.map(spelling)));
  expect(new Set([...together, await context.map(path)]).size).toBe(1);
  expect(mappingsOf(folder)).toBe(1);
});

test('a replaced file gets a new mapping, and the old one keeps its bytes', async () => {
  const folder = folderWith({ model: 'old', next: 'new' });
  using context = new WeightsContext();
  const old = await context.map(join(folder, 'model'));
  fs.renameSync(join(folder, 'next'), join(folder, 'model'));
  expect(text(await context.map(join(folder, 'model')))).toBe('new');
  expect(text(old)).toBe('old');
});

test('clear releases every mapping, and dispose also refuses new ones', async () => {
  const path = fileWith(vector('x', [1]));
  const context = new WeightsContext();
  const [mapping, weights] = [await context.map(path), await context.open(path)];
  expect(mappingsOf(path)).toBe(1);
  context.clear();
  expect(mappingsOf(path)).toBe(0);
  await expectError(() => mapping.bytes(), 'DISPOSED');
  await expectError(() => weights.get('x'), 'DISPOSED');
  expect(await context.map(path)).not.toBe(mapping);

  const late = context.map(path);
  context.dispose();
  context.dispose();
  await expectError(late, 'DISPOSED');
  await expectError(context.open(path), 'DISPOSED');
  expect(mappingsOf(path)).toBe(0);
});

test('a view outlives its weights, and then lets the mapping go', async () => {
  const path = fileWith(vector('x', [1, 2]));
  await (async () => {
    const weights = await openWeights(path);
    const { data } = weights.get('x');
    weights.dispose();
    await collectGarbage();
    expect([...data]).toEqual([1, 2]);
    await expectError(() => weights.get('x'), 'DISPOSED');
  })();
  await expectUnmapped(path);
});

test('weights that are never disposed are collected', async () => {
  const path = fileWith(vector('x', [1, 2]));
  await openWeights(path).then(({ names }) => expect(names).toEqual(['x']));
  await expectUnmapped(path);
});

test('a write to a view never reaches the file', async () => {
  const path = fileWith(vector('x', [1, 2]));
  fs.chmodSync(path, 0o444);
  using weights = await openWeights(path);
  weights.get('x').data.fill(9);
  using again = await openWeights(path);
  expect([...again.get('x').data]).toEqual([1, 2]);
  expect(fs.readFileSync(path)).toEqual(vector('x', [1, 2]));
});

test('an empty file maps, and ranges are checked', async () => {
  using context = new WeightsContext();
  const empty = await context.map(fileWith(''));
  expect([empty.byteLength, text(empty), await empty.prefetch()]).toEqual([0, '', undefined]);
  const mapping = await context.map(fileWith('abcdef'));
  expect([...mapping.bytes({ byteOffset: 1, byteLength: 2 })]).toEqual([98, 99]);
  for (const range of [
    { byteOffset: 7 },
    { byteOffset: -1 },
    { byteOffset: 3, byteLength: 4 },
    3,
  ]) {
    await expectError(() => mapping.bytes(range), 'INVALID_ARGUMENT');
    await expectError(mapping.prefetch(range), 'INVALID_ARGUMENT');
  }
});

test('a checkpoint larger than memory opens, and only touched pages are read', async () => {
  const count = 16 * 2 ** 30;
  const start = safetensors({ huge: floats(0, count), last: floats(4 * count, 2) });
  const path = fileWith(start);
  const file = fs.openSync(path, 'r+');
  fs.writeSync(file, floatBytes(7, 8, 9), 0, 12, start.length + 4 * count - 4);
  fs.closeSync(file);

  const before = process.memoryUsage.rss();
  using weights = await openWeights(path);
  await weights.prefetch(['last']);
  expect([...weights.get('last').data]).toEqual([8, 9]);
  await using client = await createClient(weightsMmap);
  using huge = await client.weight(weights, 'huge');
  expect([...(await huge.read({ offset: count - 2 }))]).toEqual([0, 7]);
  expect(process.memoryUsage.rss() - before).toBeLessThan(20e6);
});

test('a file that was read into memory may be truncated', async () => {
  const path = fileWith(vector('x', [1, 2]));
  using weights = await openWeights(path, { inMemory: true });
  expect(mappingsOf(path)).toBe(0);
  fs.truncateSync(path);
  expect([...weights.get('x').data]).toEqual([1, 2]);
});

test('10,000 rounds leave no descriptor or mapping behind', async () => {
  const graph = new GraphBuilder();
  graph.weight(ints(1, 2), 'x');
  const folder = folderWith({ 0: vector('x', [1]), 1: graph.toModel(), 2: 'damaged' });
  const descriptors = () => fs.readdirSync('/proc/self/fd').length;
  const before = descriptors();
  let opened = 0;
  for (let round = 0; round < 10_000; round++) {
    using weights = await openWeights(join(folder, `${round % 3}`)).catch(() => undefined);
    if (weights) opened++;
  }
  expect([opened, mappingsOf(folder), descriptors()]).toEqual([6667, 0, before]);
});

test('an abort rejects with its reason, and leaves no mapping', async () => {
  const path = fileWith(vector('x', [1]));
  const controller = new AbortController();
  const opening = openWeights(path, { signal: controller.signal });
  controller.abort('enough');
  await expect(opening).rejects.toBe('enough');
  await expectUnmapped(path);
});
