import { mkdtemp, open, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, random, runHere } from './peer.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-onnx-'));
afterAll(() => rm(folder, { recursive: true }));

/** A model that looks rows up in a table. */
function lookUp(table) {
  const graph = new GraphBuilder();
  graph.node('Gather', [graph.weight(table), graph.input('row', 'int64', [])], ['y']);
  graph.output('y', 'float32');
  return graph.toModel();
}

const rowOf = async (model, row) =>
  (await runHere(model, { row: hostTensor('int64', [], [row]) })).y.data;

test.each([0, 3, 4])('weights at offset %d of external data are used', async (offset) => {
  const { data, ...type } = random([5, 7]);
  const bytes = lookUp({ ...type, external: { location: 'data', offset } });
  const contents = Buffer.concat([Buffer.alloc(offset), Buffer.from(data.buffer)]);
  await writeFile(join(folder, 'data'), contents);
  await writeFile(join(folder, 'model'), bytes);

  await using fromPath = await loadModel(join(folder, 'model'), { client });
  await using fromBytes = await loadModel(bytes, { client, externalData: { data: contents } });
  await writeFile(join(folder, 'data'), '');
  for (const model of [fromPath, fromBytes]) expect(await rowOf(model, 4)).toEqual(data.slice(28));
  await expect(loadModel(bytes, { client })).rejects.toMatchObject(failure('NOT_FOUND', '"data"'));
});

test('a model of 3 GB is read with no second copy, and its holes take no memory', async () => {
  const [rows, columns] = [750_000, 1000];
  const last = random([columns]).data;
  const file = await open(join(folder, 'large'), 'w');
  await file.write(last, 0, last.byteLength, (rows - 1) * last.byteLength);
  await file.close();
  const bytes = lookUp({
    dtype: 'float32',
    shape: [rows, columns],
    external: { location: 'large' },
  });

  const before = process.memoryUsage.rss();
  await using model = await loadModel(bytes, { client, externalData: folder });
  expect(await rowOf(model, rows - 1)).toEqual(last);
  expect(process.memoryUsage.rss() - before).toBeLessThan(300e6);
  expect(await readFile('/proc/self/maps', 'utf8')).not.toContain(folder);
});
