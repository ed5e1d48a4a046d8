// XLA ends the process on some operations for the types and the values that it sees least.

import { hostTensor, toFloat32 } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { failure, load, runHere } from './peer.js';

async function compute(operator, inputs, attributes?) {
  const graph = new GraphBuilder();
  const names = inputs.map(({ dtype, shape }, at) => graph.input(`x${at}`, dtype, shape));
  graph.node(operator, names, ['y'], attributes);
  graph.output('y', inputs[0].dtype);
  await using model = await load(graph);
  return (await runHere(model, Object.fromEntries(names.map((name, at) => [name, inputs[at]])))).y;
}

test.each([
  ['uint2', [3, 0, 2, 1, 1, 3]],
  ['int2', [-2, 1, -1, 0, 1, -2]],
  ['uint4', [15, 0, 8, 1, 7, 9]],
  ['int4', [-8, 7, -1, 0, 3, 5]],
  ['float4e2m1', [-6, 0.5, 1.5, 0, 4, 3]],
])('%s tensors are joined', async (dtype, values) => {
  const x = hostTensor(dtype, [2, 3], values);
  const rows = [values.slice(0, 3), values.slice(3)];
  const joined = await compute('Concat', [x, x], { axis: 1 });
  expect([...toFloat32(joined)]).toEqual(rows.flatMap((row) => [...row, ...row]));
});

test.each([
  ['Mod', 2, { fmod: 1 }],
  ['Abs', 1, {}],
])('%s refuses complex numbers', (operator, count, attributes) => {
  const inputs = Array(count).fill(hostTensor('complex64', [1], [1, 2]));
  return expect(compute(operator, inputs, attributes)).rejects.toMatchObject(
    failure('BAD_FILE', 'cannot take complex64'),
  );
});

test.each([
  ['Add', 2, 'int4'],
  ['MatMul', 2, 'uint2'],
  ['GlobalAveragePool', 1, 'float4e2m1'],
  ['Unique', 1, 'int2'],
])('%s refuses elements that share a byte', (operator, count, dtype) => {
  const inputs = Array(count).fill(hostTensor(dtype, [1, 2, 2], [0, 1, 1, 0]));
  return expect(compute(operator, inputs)).rejects.toMatchObject(
    failure('BAD_FILE', `cannot take ${dtype}`),
  );
});

test('the mean of no integers is 0', async () => {
  const mean = await compute('ReduceMean', [hostTensor('int32', [0, 0], [])]);
  expect([...mean.data]).toEqual([0]);
});

test.each(['Div', 'Mod'])(
  '%s by a zero that only the compiler works out is an error',
  async (op) => {
    const graph = new GraphBuilder();
    const filled = (value) => graph.apply('Expand', [ints(value), ints(200)]);
    graph.output(graph.apply(op, [filled(5), filled(0)]), 'int64');
    await using model = await load(graph);
    await expect(model.run({})).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'divided by zero'),
    );
  },
);
