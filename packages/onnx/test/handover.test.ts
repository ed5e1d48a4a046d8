// What a client that takes ONNX is asked for. packages/tensorrt tests the rest of the way.

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure } from './peer.js';

function takingOnnx() {
  const compile = vi.fn(async () => ({ [Symbol.dispose]() {} }));
  return { compile, client: { ...client, formats: ['onnx'], compile } };
}

function modelWith(weight?) {
  const graph = new GraphBuilder();
  const inputs = [graph.input('x', 'float32', ['n', 2]), graph.input('fixed', 'float32', [2])];
  graph.node('com.example.Unknown', weight ? [...inputs, graph.weight(weight)] : inputs, ['y']);
  graph.output('y', 'float32');
  return graph.toModel();
}

const call = (rows) => ({ x: [rows, 2], fixed: [2] });
const range = { min: [1, 2], opt: [4, 2], max: [9, 2] };

test('the client gets the file, once for each new shape or once for a range', async () => {
  const { compile, client } = takingOnnx();
  for (const shapes of [undefined, { x: range }]) {
    await using model = await loadModel(modelWith(), { client, shapes });
    await model.warmUp([call(3), call(5), call(3)]);
    expect(compile.mock.lastCall[0]).toEqual({ format: 'onnx', source: modelWith() });
  }
  const exactly = (shape) => ({ x: { min: shape, opt: shape, max: shape } });
  expect(compile.mock.calls.map(([, { shapes }]) => shapes)).toEqual([
    exactly([3, 2]),
    exactly([5, 2]),
    { x: range },
  ]);
});

test.each([
  [{ z: range }, '"z", which is no input'],
  [{ x: { min: [1, 2], max: [9, 2] } }, 'the opt of input "x"'],
  [{ x: { ...range, min: [5, 2] } }, 'input "x" must be in the order'],
  [{ x: { ...range, max: [9, 3] } }, 'input "x" must be float32 [n, 2]'],
  [[range], 'shapes must be'],
])('the ranges %j are refused', (shapes, text) =>
  expect(loadModel(modelWith(), { ...takingOnnx(), shapes })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', text),
  ),
);

test('external data goes as bytes, by the location that the model gives it', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-onnx-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [path, data] = [join(folder, 'parts/data'), new Uint8Array(8).fill(7)];
  await mkdir(join(folder, 'parts'));
  await writeFile(path, data);
  const bytes = modelWith({ dtype: 'float32', shape: [2], external: { location: './parts/data' } });

  const { compile, client } = takingOnnx();
  for (const externalData of [folder, { 'parts/data': data }]) {
    await using model = await loadModel(bytes, { client, externalData });
    await model.warmUp([call(1)]);
    expect(compile.mock.lastCall[0].externalData).toEqual({ contents: { './parts/data': [data] } });
  }
});
