import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { openWeights } from '../src/index.js';
import { expectError, floatBytes, folderWith } from './samples.js';

const data = floatBytes(0, 1, 2, 3);

function modelWith(external) {
  const graph = new GraphBuilder();
  graph.weight({ dtype: 'float32', shape: [2], external: { offset: 4, ...external } }, 'w');
  return graph.toModel();
}

async function valuesIn(source, options?) {
  using weights = await openWeights(source, options);
  return [...weights.get('w').data];
}

const beside = (external) =>
  join(folderWith({ 'a/model': modelWith(external), 'a/b/data': data, data }), 'a/model');

test.each(['b/data', './b/../b/data', 'b\\data'])('the location %s is found', async (location) => {
  expect(await valuesIn(beside({ location }))).toEqual([1, 2]);
});

test.each([
  '../data',
  'b/../../data',
  '..\\data',
  '/data',
  'C:\\data',
  '\\\\host\\data',
  'b/data\0',
])('the location %j is refused', (location) =>
  expectError(valuesIn(beside({ location })), 'BAD_FILE', 'not inside its folder'),
);

test.each([
  [{ location: 'gone' }, 'NOT_FOUND', 'a/gone of'],
  [{ location: 'b/data', offset: 12 }, 'BAD_FILE', 'cut short: the tensor "w"'],
  [{ location: 'b/data', length: 12 }, 'BAD_FILE', '"w" is float32 [2], which takes 8 bytes'],
  [{ location: 'b/data', offset: -4 }, 'BAD_FILE', 'the tensor "w"'],
  [{}, 'BAD_FILE', 'no location'],
])('%j is an error', (external, code, cause) =>
  expectError(valuesIn(beside(external)), code, cause),
);

test('a Hugging Face cache, whose files are links to blobs, opens', async () => {
  const model = modelWith({ location: 'model.onnx_data' });
  const root = folderWith({ 'blobs/1': model, 'blobs/2': data, 'main/.keep': '' });
  symlinkSync('../blobs/1', join(root, 'main/model.onnx'));
  symlinkSync('../blobs/2', join(root, 'main/model.onnx_data'));
  expect(await valuesIn(join(root, 'main/model.onnx'))).toEqual([1, 2]);
});

test('a model in bytes takes its external data through an option', async () => {
  const model = modelWith({ location: 'data' });
  const folder = folderWith({ data });
  for (const externalData of [folder, { data }, { data: join(folder, 'data') }]) {
    expect(await valuesIn(model, { externalData })).toEqual([1, 2]);
  }
  await expectError(valuesIn(model), 'NOT_FOUND', '"data"', 'externalData');
  await expectError(valuesIn(model, { externalData: data }), 'INVALID_ARGUMENT', 'externalData');
});

test.each([
  ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n', 'git lfs pull'],
  ['<!DOCTYPE html><title>404</title>', 'web page'],
])('external data that is %j is named, with that cause', (text, cause) => {
  const folder = folderWith({ model: modelWith({ location: 'data' }), data: text });
  return expectError(valuesIn(join(folder, 'model')), 'BAD_FILE', join(folder, 'data'), cause);
});
