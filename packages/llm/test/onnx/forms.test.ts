// The layouts of folders and the inputs of graphs that a decoder may have, and those that it may not.

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { findOnnxDecoder } from '../../src/onnx/files.js';
import { openOnnxDecoder } from '../../src/onnx/onnx-decoder.js';
import { read } from './reading.js';

const client = await createClient(cpu, { threads: 1 });
afterAll(() => client.dispose());

async function folderOf(files) {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-onnx-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), contents);
  }
  return folder;
}

/** It gives one row of logits, each of which is the sum of all tokens so far. Its state is that sum. */
function summing(dtype, extras = {}, past = 'past_sum.0') {
  const graph = new GraphBuilder();
  const ids = graph.input('input_ids', 'int32', ['batch', 'length']);
  for (const [name, type] of Object.entries(extras)) graph.input(name, ...type);
  const added = graph.apply('ReduceSum', [ids, ints(1)]);
  const terms = [
    graph.input(past, dtype, ['batch', 1]),
    graph.apply('Cast', [added], { to: typeCode(dtype) }),
  ];
  graph.node('Add', terms, ['present_sum.0']);
  graph.node('Expand', ['present_sum.0', ints(1, 1, 8)], ['logits']);
  graph.output('logits', dtype, ['batch', 1, 8]);
  graph.output('present_sum.0', dtype, ['batch', 1]);
  return graph.toModel();
}

const open = async (bytes, files = {}) =>
  openOnnxDecoder(join(await folderOf({ 'onnx/model.onnx': bytes, ...files }), 'onnx/model.onnx'), {
    client,
  });

test.for(['float32', 'float16'])('a state of %s is reused only whole', async (dtype) => {
  const extras = { use_cache_branch: ['bool', [1]], num_logits_to_keep: ['int64', []] };
  const config = '\ufeff{\r\n"text_config": { "max_position_embeddings": 32 }}';
  await using decoder = await open(summing(dtype, extras), { 'config.json': config });
  expect(decoder.contextLength).toBe(32);
  const logits = await read(decoder, [1, 2, 3, 4], [3, 1]);
  expect(logits).toEqual([1, 3, 6, 10].flatMap((sum) => Array(8).fill(sum)));
  expect(decoder.open([1, 2, 3, 5]).length).toBe(0);
  expect(decoder.open([1, 2, 3, 4, 5]).length).toBe(4);
});

test.for([
  [{ pixel_values: ['float32', [1]] }, 'past_sum.0', 'it takes "pixel_values"'],
  [{}, 'position_ids', 'it takes no "past_key_values"'],
  [{}, 'past_key_values.0.key', 'gives no "present.0.key"'],
])('a model that is no decoder is refused (%#)', async ([extras, past, reason]) => {
  await expect(open(summing('float32', extras, past))).rejects.toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining(reason),
  });
});

test.for(['{', '{ "vocab_size": -1 }'])('a config.json of %s is refused', async (text) => {
  const opening = open(summing('float32'), { 'config.json': text });
  await expect(opening).rejects.toMatchObject({ code: 'BAD_FILE' });
});

const genaiConfig = (filename) => JSON.stringify({ model: { decoder: { filename } } });

test.for([
  [['README.md'], undefined],
  [['mine.onnx', 'onnx/model.onnx'], 'mine.onnx'],
  [['decoder_model.onnx', 'decoder_model_merged.onnx'], 'decoder_model_merged.onnx'],
  [['onnx/model.onnx', 'onnx/model_q4.onnx', 'onnx/model_fp16.onnx'], 'onnx/model_q4.onnx'],
  [['genai_config.json', 'model.onnx', 'text.onnx'], 'text.onnx'],
])('among %j the decoder is %s', async ([names, chosen]) => {
  const folder = await folderOf(
    Object.fromEntries(names.map((name) => [name, genaiConfig('text.onnx')])),
  );
  expect(await findOnnxDecoder(folder)).toBe(chosen && join(folder, chosen));
});

test.for([
  [{ 'a.onnx': '', 'b.onnx': '' }, 'INVALID_ARGUMENT'],
  [{ 'genai_config.json': genaiConfig('../model.onnx') }, 'BAD_FILE'],
])('a folder with no clear decoder is refused (%#)', async ([files, code]) => {
  await expect(findOnnxDecoder(await folderOf(files))).rejects.toMatchObject({ code });
});
