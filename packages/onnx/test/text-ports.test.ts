// Strings, sequences, maps and optionals as a model's inputs and outputs. onnxruntime-node has only the
// first, so the others are held to the standard's definitions.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { readValue } from '../src/tools.js';
import { bytesInUse, client, failure, load, onCpu } from './peer.js';

const text = (data, shape = [data.length]) => ({ dtype: 'string', shape, data });
const floats = (...values) => hostTensor('float32', [values.length], values);

function graphOf(operator, from, to, attributes = {}, more = []) {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.port('input', 'x', from), ...more], ['made'], attributes);
  graph.node('Identity', ['made'], [graph.port('output', 'y', to)]);
  return graph;
}

async function resultOf(model, x) {
  using outputs = await model.run({ x });
  return await readValue(outputs.y);
}

async function run(graph, x) {
  await using model = await load(graph);
  return await resultOf(model, x);
}

test('a sequence goes in and comes out at any length, and leaves nothing behind', async () => {
  const list = { sequence: 'float32' };
  await using model = await load(graphOf('SequenceErase', list, list));
  expect(model.inputs).toEqual([{ name: 'x', dtype: 'float32', shape: [], isSequence: true }]);
  const before = bytesInUse();
  {
    using kept = await client.tensor(floats(1, 2));
    expect(await resultOf(model, [kept, floats(3), floats()])).toEqual([floats(1, 2), floats(3)]);
    expect(await resultOf(model, [kept])).toEqual([]);
    await expect(resultOf(model, [floats(1), text(['a'])])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'x[1]'),
    );
    await expect(resultOf(model, kept)).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'an array of tensors'),
    );
  }
  await expect.poll(bytesInUse).toBe(before);
});

test('a sequence may hold strings', async () => {
  const list = { sequence: 'string' };
  const graph = graphOf('SequenceInsert', list, list, {}, [text(['end'])]);
  expect(await run(graph, [text(['a', 'b'])])).toEqual([text(['a', 'b']), text(['end'])]);
});

test('an optional may be null or left out', async () => {
  const maybe = { optional: 'float32' };
  await using model = await load(graphOf('Identity', maybe, maybe));
  expect(await resultOf(model, floats(4))).toEqual(floats(4));
  expect(await resultOf(model, null)).toBe(null);
  expect({ ...(await model.run({})) }).toEqual({ y: null });
});

test.each([
  ['string', { classlabels_strings: { strings: ['__proto__', 'b'] } }, ['__proto__', 'b']],
  ['int64', { classlabels_int64s: [5, 2n ** 62n] }, [5n, 2n ** 62n]],
])('ZipMap gives a Map from %s for each row', async (keys, labels, [first, second]) => {
  const type = { sequence: { keys, values: 'float32' } };
  await using model = await load(graphOf('ai.onnx.ml.ZipMap', 'float32', type, labels));
  const row = (a, b) => new Map().set(first, a).set(second, b);
  expect(await resultOf(model, hostTensor('float32', [2, 2], [1, 2, 3, 4]))).toEqual([
    row(1, 2),
    row(3, 4),
  ]);
  expect(await resultOf(model, floats(1, 2))).toEqual([row(1, 2)]);
  expect(await resultOf(model, hostTensor('float32', [0, 2], []))).toEqual([]);
});

test('DictVectorizer takes a Map or an object', async () => {
  const vocabulary = { string_vocabulary: { strings: ['a', 'b', 'c', 'a'] } };
  const graph = graphOf(
    'ai.onnx.ml.DictVectorizer',
    { keys: 'string', values: 'float32' },
    'float32',
    vocabulary,
  );
  await using model = await load(graph);
  const row = (...values) => hostTensor('float32', [1, 4], values);
  expect(await resultOf(model, { c: 3, other: 9, a: 1 })).toEqual(row(1, 0, 3, 1));
  expect(await resultOf(model, new Map([['b', 2]]))).toEqual(row(0, 2, 0, 0));
  expect(await resultOf(model, {})).toEqual(row(0, 0, 0, 0));
  for (const wrong of [{ a: 'one' }, new Map([[1, 1]]), [1]]) {
    await expect(resultOf(model, wrong)).rejects.toMatchObject(failure('INVALID_ARGUMENT', '"x"'));
  }
});

test.each([
  ['float32', 'float32', {}, { 9: 1.5, 2: 4 }, hostTensor('float32', [1, 2], [4, 1.5])],
  [
    'string',
    'int64',
    { cast_to: 'TO_INT64', map_form: 'SPARSE', max_map: 3 },
    new Map([
      [7n, '1'],
      [1, '-5'],
    ]),
    hostTensor('int64', [1, 3], [0, -5, 0]),
  ],
  [
    'float32',
    'string',
    { cast_to: 'TO_STRING', map_form: 'SPARSE', max_map: 2 },
    { 0: 0.5 },
    text(['0.500000', '0.f'], [1, 2]),
  ],
])('CastMap makes a row of %s as %s', async (values, to, attributes, map, expected) => {
  const graph = graphOf('ai.onnx.ml.CastMap', { keys: 'int64', values }, to, attributes);
  expect(await run(graph, map)).toEqual(expected);
});

test('a map passes through, and no other operator takes one', async () => {
  const type = { keys: 'int64', values: 'string' };
  expect(await run(graphOf('Identity', type, type), { 3: 'c' })).toEqual(new Map([[3n, 'c']]));
  await expect(load(graphOf('Shape', type, 'int64'))).rejects.toMatchObject(
    failure('BAD_FILE', 'cannot take a map'),
  );
});

const shout = () => graphOf('StringConcat', 'string', 'string', {}, [text(['!'], [])]);

test('strings are copied before run returns, and overlapping runs keep theirs apart', async () => {
  await using model = await load(shout());
  const feed = text(['']);
  const results = ['a', 'b', 'c'].map((letter) => {
    feed.data[0] = letter;
    return resultOf(model, feed);
  });
  expect(await Promise.all(results)).toEqual(['a!', 'b!', 'c!'].map((word) => text([word])));
});

test.each([
  [['a'], "dtype: 'string'"],
  [floats(1), "dtype: 'string'"],
  [text(['a'], [2]), 'must have 2 strings'],
  [text(['a', 1]), 'element 1'],
])('a wrong feed of strings says what is wanted: %#', async (feed, problem) => {
  await expect(run(shout(), feed)).rejects.toMatchObject(failure('INVALID_ARGUMENT', problem));
});

test('only cpu saves such a model', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-text-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'model.tpm');
  await using model = await load(shout());
  const saving = model.save(path, { shapes: [{ x: [1] }] });
  if (!onCpu) return await expect(saving).rejects.toMatchObject(failure('UNSUPPORTED', 'strings'));
  await saving;
  await using saved = await loadModel(path, { client });
  expect(await resultOf(saved, text(['a']))).toEqual(text(['a!']));
});
