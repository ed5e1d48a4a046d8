// Dynamically quantized layers and gated layers on each of cpu's instruction sets, against the primitives alone.

import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { expectClose, runHere } from './peer.js';

const opened = await Promise.allSettled(
  ['none', 'avx512', 'avx2', 'baseline'].map((kernels) => createClient(cpu, { kernels })),
);
const [plain, ...clients] = opened.flatMap(({ value }) => value ?? []);
afterAll(() => Promise.all([plain, ...clients].map((client) => client.dispose())));

/** As onnxruntime's quantizer writes one, with a bias and perhaps an activation. */
function layerOf(draw, { convolves, dtype, least, most, hasZeros }) {
  const [depth, columns] = [draw.pick([3, 16, 37]), draw.pick([5, 32, 96])];
  const perColumn = convolves ? [columns, 1, 1] : [columns];
  const codes = (shape) => draw.filled(shape, dtype, () => draw.int(least, most));
  const graph = new GraphBuilder();
  const shape = convolves ? [2, depth, 7, 9] : [2, 37, depth];
  graph.node('DynamicQuantizeLinear', [graph.input('x', 'float32', shape)], ['q', 's', 'z']);
  const zeros = hasZeros ? [codes(draw.pick([[], [columns]]))] : [];
  const weights = codes(convolves ? [columns, depth, draw.int(1, 3), 2] : [depth, columns]);
  const sliding = { pads: [1, 0, 1, 1], strides: [draw.int(1, 2), 1], dilations: [1, 2] };
  const operator = convolves ? 'ConvInteger' : 'MatMulInteger';
  const sums = graph.apply(operator, ['q', weights, 'z', ...zeros], convolves ? sliding : {});
  const own = draw.filled(
    convolves || draw.flag() ? [] : [columns],
    'float32',
    () => draw.int(1, 9) / 2 ** 11,
  );
  const scaled = graph.apply('Mul', [
    graph.apply('Cast', [sums], { to: 1 }),
    graph.apply('Mul', ['s', own]),
  ]);
  const biased = graph.apply('Add', [scaled, draw.tensor(perColumn)]);
  graph.output(graph.apply(draw.pick(['Identity', 'Relu', 'Gelu']), [biased]), 'float32');
  return { bytes: graph.toModel(21), feeds: { x: draw.tensor(shape) } };
}

async function run({ bytes, feeds }, client) {
  using compile = vi.spyOn(client, 'compile');
  await using model = await loadModel(bytes, { client });
  const results = await runHere(model, feeds);
  const steps = compile.mock.calls.flatMap(([{ source }]) => JSON.parse(source).steps);
  const from = steps.findIndex(({ target }) => /^(denseInt8|quantizedConv)$/.test(target));
  return { results, steps, after: from < 0 ? undefined : steps.slice(from + 1) };
}

describe.for([
  { dtype: 'int8', least: -128, most: 127, hasZeros: false },
  { dtype: 'int8', least: -64, most: 64, hasZeros: false },
  { dtype: 'int8', least: -128, most: 127, hasZeros: true },
  { dtype: 'uint8', least: 0, most: 255, hasZeros: true },
])('$dtype weights from $least, with zero points: $hasZeros', (kind) => {
  test.for(seedsUpTo(6))('layer %i ends with its scales and its bias', async (seed) => {
    const draw = drawsFor(`${JSON.stringify(kind)} ${seed}`);
    const layer = layerOf(draw, { ...kind, convolves: seed % 2 === 0 });
    const expected = await run(layer, plain);
    for (const client of clients) {
      const { results, after } = await run(layer, client);
      expectClose(results, expected.results, { absolute: 2e-6, relative: 2e-6 });
      expect(after.filter(({ name }) => /^(add|subtract|multiply)$/.test(name))).toEqual([]);
    }
  });
});

test.for([
  ['Gelu', false, 0],
  ['Gelu', true, 1],
  ['Swish', false, 1],
  ['Swish', true, 0],
])('a layer with a gate of %s is two, quantized: %s', async ([activation, isQuantized, first]) => {
  const draw = drawsFor(`${activation} ${isQuantized}`);
  const graph = new GraphBuilder();
  const op = (operator, ...inputs) => graph.apply(operator, inputs);
  const x = graph.input('x', 'float32', [2, 5, 11]);
  const quantizedProduct = () => {
    graph.node('DynamicQuantizeLinear', [x], ['q', 's', 'z']);
    const sums = op(
      'MatMulInteger',
      'q',
      draw.tensor([11, 42], 'int8'),
      'z',
      draw.tensor([42], 'int8'),
    );
    const scales = draw.filled([42], 'float32', () => draw.int(1, 9) / 256);
    return op('Mul', graph.apply('Cast', [sums], { to: 1 }), op('Mul', 's', scales));
  };
  const product = isQuantized ? quantizedProduct() : op('MatMul', x, draw.tensor([11, 42]));
  const halves = ['low', 'high'];
  graph.node('Split', [op('Add', product, draw.tensor([42]))], halves, {
    axis: -1,
    num_outputs: 2,
  });
  const gate = halves[first];
  const activated = activation === 'Gelu' ? op('Gelu', gate) : op('Mul', gate, op('Sigmoid', gate));
  graph.output(op('Mul', halves[1 - first], activated), 'float32');
  const layer = { bytes: graph.toModel(21), feeds: { x: draw.tensor([2, 5, 11]) } };
  const expected = await run(layer, plain);
  for (const client of clients) {
    const { results, steps } = await run(layer, client);
    expectClose(results, expected.results, { absolute: 1e-5, relative: 1e-5 });
    expect(steps.filter(({ target }) => /^dense|Conv$/.test(target))).toHaveLength(2);
  }
});
