import { createClient } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, random, runHere } from './peer.js';

const [ROWS, DEPTH, COLUMNS] = [5, 33, 19];
const [x, weights] = [random([ROWS, DEPTH]), random([DEPTH, COLUMNS], 'float32', 2)];

const graph = new GraphBuilder();
graph.node('MatMul', [graph.input('x', 'float32', ['rows', DEPTH]), weights], ['y']);
graph.output('y', 'float32');

/** The largest error of a sum, over the sum of its terms' sizes. */
async function errorWith(options) {
  await using model = await loadModel(graph.toModel(), options);
  const { y } = await runHere(model, { x });
  expect(y).toMatchObject({ dtype: 'float32', shape: [ROWS, COLUMNS] });
  const errors = y.data.map((actual, at) => {
    const [row, column] = [Math.floor(at / COLUMNS), at % COLUMNS];
    let [sum, size] = [0, 0];
    for (let k = 0; k < DEPTH; k++) {
      const term = x.data[row * DEPTH + k] * weights.data[k * COLUMNS + column];
      sum += term;
      size += Math.abs(term);
    }
    return Math.abs(actual - sum) / size;
  });
  return Math.max(...errors);
}

test('float32 is the default', async () => {
  expect(await errorWith({ client })).toBeLessThan(1e-6);
});

test('bfloat16 changes each term of a sum by less than 1%', async () => {
  const error = await errorWith({ client, precision: 'bfloat16' });
  expect(error).toBeGreaterThan(1e-5);
  expect(error).toBeLessThan(0.01);
});

test('bfloat16 has no effect on a client without the kernel', async () => {
  await using plain = await createClient(pjrt, { kernels: 'none' });
  expect(await errorWith({ client: plain, precision: 'bfloat16' })).toBeLessThan(1e-6);
});

test.for(['float16', 16, null])('precision cannot be %s', (precision) =>
  expect(loadModel(graph.toModel(), { client, precision })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'precision', 'float32 or bfloat16'),
  ),
);
