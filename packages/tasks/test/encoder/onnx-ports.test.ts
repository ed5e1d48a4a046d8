import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { afterAll, expect, it } from 'vitest';
import { openEncoder } from '../../src/encoder/open-encoder.js';

const client = await createClient(cpu, { threads: 1 });
const folder = await mkdtemp(join(tmpdir(), 'encoder-ports-'));
afterAll(() => Promise.all([client.dispose(), rm(folder, { recursive: true })]));

const OPEN = ['batch', 'length'];
const ALL = ['input_ids', 'attention_mask', 'token_type_ids', 'position_ids'];
const TEXTS = [
  { tokens: Uint32Array.of(10, 20, 60), types: Uint8Array.of(0, 0, 1) },
  { tokens: Uint32Array.of(1, 2, 3) },
];

/** A token's state is its inputs, in float16. */
async function open(
  names: string[],
  shape: (string | number)[] = OPEN,
  past?: (string | number)[],
) {
  const graph = new GraphBuilder();
  const columns = names.map((name) =>
    graph.apply('Unsqueeze', [graph.input(name, 'int64', shape), ints(2)]),
  );
  if (past) graph.input('past_key_values.0.key', 'float16', past);
  graph.node('Cast', [graph.apply('Concat', columns, { axis: 2 })], ['token_embeddings'], {
    to: typeCode('float16'),
  });
  graph.output('token_embeddings', 'float16', [...shape, 'width']);
  const file = join(await mkdtemp(join(folder, 'model-')), 'model.onnx');
  await writeFile(file, graph.toModel());
  return openEncoder({ folder, file }, { client, output: ['last-token'] });
}

it.each([
  ['any batch', OPEN, undefined],
  ['a batch of one', [1, 'length'], undefined],
  ['a cache', OPEN, ['batch', 2, 'past', 8]],
])('feeds a graph that takes %s', async (_, shape, past) => {
  await using encoder = await open(ALL, shape, past);
  expect(encoder).toMatchObject({ width: 4, maxLength: undefined });
  expect(await encoder.run(TEXTS)).toEqual([
    Float32Array.of(60, 1, 1, 2),
    Float32Array.of(3, 1, 0, 2),
  ]);
});

it('feeds only what a graph takes', async () => {
  await using encoder = await open(['input_ids']);
  expect(await encoder.run(TEXTS)).toEqual([Float32Array.of(60), Float32Array.of(3)]);
});

it.each([
  ['no "input_ids"', ['pixel_values'], OPEN],
  ['"task_id"', ['input_ids', 'task_id'], OPEN],
  ['only texts of 128 tokens', ALL, ['batch', 128]],
])('refuses a graph that takes %s', async (words, names, shape) => {
  await expect(open(names, shape)).rejects.toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining(`it takes ${words}`),
  });
});
