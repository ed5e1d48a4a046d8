import { createClient, hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectAgreement, expectClose, openPeer, random, runHere } from './peer.js';

const number = (value) => hostTensor('float32', [], [value]);
const calls = [{ x: random([2, 5, 24]) }, { x: random([1, 1, 24]) }];

/** A product and a bias, then whatever `finish` adds. */
function layer(finish, bias = random([70], 'float32', 3)) {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['batch', 'length', 24]);
  const sum = graph.apply('Add', [
    bias,
    graph.apply('MatMul', [x, random([24, 70], 'float32', 2)]),
  ]);
  const apply = (operator, ...inputs) => graph.apply(operator, inputs);
  for (const output of [finish(apply, sum)].flat()) graph.output(output, 'float32');
  return graph;
}

/** Checks the results, and returns the first program that took the model's input. */
async function programOf(graph, feeds = calls) {
  using compile = vi.spyOn(client, 'compile');
  await expectAgreement(graph, feeds, { absolute: 1e-4 });
  return compile.mock.calls.map(([{ source }]) => source).find((text) => /2x\d+x24/.test(text));
}

const erf = (op, x, divisor = Math.SQRT2) => op('Erf', op('Div', x, number(divisor)));

test.each([
  ['Relu', 1, (op, x) => op('Relu', x)],
  ['Max', 1, (op, x) => op('Max', number(0), x)],
  ['Gelu', 2, (op, x) => op('Gelu', x)],
  [
    'halving last',
    2,
    (op, x) => op('Mul', op('Mul', x, op('Add', erf(op, x), number(1))), number(0.5)),
  ],
  [
    'halving first',
    2,
    (op, x) => op('Mul', op('Add', number(1), erf(op, x)), op('Div', x, number(2))),
  ],
  [
    'halving inside',
    2,
    (op, x) => {
      const curve = op('Erf', op('Mul', number(Math.SQRT1_2), x));
      return op('Mul', x, op('Add', op('Mul', curve, number(0.5)), number(0.5)));
    },
  ],
])('a layer that ends in %s is one kernel call', async (_, activation, finish) => {
  const program = await programOf(layer(finish));
  expect(program).toContain(`activation = ${activation}`);
  expect(program).not.toMatch(/erf|stablehlo\.(add|maximum|dot_general|transpose)/);
});

test('what only resembles GELU is computed as it is written', async () => {
  const finish = (op, x) =>
    op('Mul', op('Mul', x, op('Add', erf(op, x, 1.41), number(1))), number(0.5));
  expect(await programOf(layer(finish))).toContain('erf');
});

test('a layer that is also read before its activation is computed once', async () => {
  const program = await programOf(layer((op, x) => [x, op('Relu', x)]));
  expect(program.match(/custom_call/g)).toHaveLength(1);
});

test.each([[[]], [[1, 70]], [[5, 1]], [[5, 70]], [[3, 1, 1, 70]]])(
  'an addend of shape %j is added where it belongs',
  async (shape) => {
    const graph = layer((op, x) => op('Relu', x), random(shape, 'float32', 3));
    expect(await programOf(graph, calls.slice(0, 1))).toContain('custom_call');
  },
);

test('an attention whose scales are extreme applies each where it is written', async () => {
  const graph = new GraphBuilder();
  const op = (operator, ...inputs) => graph.apply(operator, inputs);
  const feeds = {};
  const input = (name, shape, size) => {
    feeds[name] = hostTensor(
      'float32',
      shape,
      [...random(shape).data].map((x) => x * size),
    );
    return graph.input(name, 'float32', shape);
  };
  const queries = op('Mul', input('q', [1, 2, 5, 8], 1e20), number(1e-20));
  const scores = op('Mul', op('MatMul', queries, input('k', [1, 2, 8, 6], 1e19)), number(1e-19));
  graph.output(op('MatMul', op('Softmax', scores), input('v', [1, 2, 6, 8], 1)), 'float32');
  await expectAgreement(graph, [feeds], { absolute: 1e-4 });
});

test('a client with no kernels gets plain StableHLO', async () => {
  await using plain = await createClient(pjrt, { kernels: 'none' });
  const bytes = layer((op, x) => op('Gelu', x)).toModel();
  await using peer = await openPeer(bytes);
  const model = await loadModel(bytes, { client: plain });
  expectClose(await runHere(model, calls[0]), await peer.run(calls[0]), { absolute: 1e-4 });
});
