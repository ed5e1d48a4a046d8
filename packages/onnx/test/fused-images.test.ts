// What a client of steps draws into a layer, or does with no copy.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { test as anyTest, expect, vi } from 'vitest';
import { client, expectAgreement, random } from './peer.js';

const test = anyTest.runIf(client.kernels.dense?.mostStages);

const number = (value) => hostTensor('float32', [], [value]);
const row = (seed) => random([18, 1, 1], 'float32', seed);
const PADS = { pads: [1, 1, 1, 1] };

/** Checks `build(op, x)` against the peer, and gives its program. */
async function programOf(build) {
  const graph = new GraphBuilder();
  const op = (operator, ...given) => {
    const hasAttributes = typeof given.at(-1) === 'object' && !given.at(-1).data;
    const attributes = hasAttributes ? given.pop() : {};
    return graph.apply(operator, given, attributes);
  };
  const x = graph.input('x', 'float32', ['batch', 18, 'height', 'width']);
  graph.output(build(op, x), 'float32');
  using compile = vi.spyOn(client, 'compile');
  const calls = [{ x: random([2, 18, 9, 11]) }, { x: random([1, 18, 4, 3]) }];
  await expectAgreement(graph, calls, { absolute: 2e-4 });
  const sources = compile.mock.calls.map(([{ source }]) => `${source}`);
  return sources.find((source) => source.includes('"target"')) ?? '';
}

const convolve = (op, x, group = 1) =>
  op('Conv', x, random([18, 18 / group, 3, 3], 'float32', 2), { ...PADS, group });

const cubic = (op, y) =>
  op('Mul', op('Add', y, op('Mul', op('Pow', y, number(3)), number(0.044715))), number(0.7978846));
const gate = (op, y, u) =>
  op('Mul', op('Mul', y, number(0.5)), op('Add', op('Tanh', u), number(1)));

test.each([
  ['silu', 1, (op, y) => op('Mul', y, op('Sigmoid', y))],
  ['silu', 18, (op, y) => op('Mul', op('Sigmoid', op('Mul', y, number(1.702))), y)],
  ['hardSwish', 18, (op, y) => op('HardSwish', y)],
  [
    'multiply add hardSwish divide',
    1,
    (op, sums) => {
      const y = op('Add', op('Mul', sums, row(3)), row(4));
      const clipped = op('Clip', op('Add', y, number(3)), number(0), number(6));
      return op('Div', op('Mul', y, clipped), number(6));
    },
  ],
  ['multiply add maximum minimum', 2, (op, y) => op('HardSigmoid', y)],
  ['leakyRelu', 9, (op, y) => op('LeakyRelu', y)],
  ['leakyRelu', 1, (op, y) => op('PRelu', y, row(3))],
  ['tanhGelu', 1, (op, y) => op('Gelu', y, { approximate: 'tanh' })],
  ['tanhGelu', 1, (op, y) => gate(op, y, cubic(op, y))],
  ['gelu', 18, (op, y) => op('Gelu', y)],
  ['logistic multiply', 1, (op, y, x) => op('Mul', convolve(op, x, 2), op('Sigmoid', y))],
  ['add', 3, (op, y, x) => op('Add', op('Relu', y), op('MaxPool', x, { kernel_shape: [1, 1] }))],
])('a layer takes the tail "%s", with %i groups', async (tail, groups, finish) => {
  const program = await programOf((op, x) => finish(op, convolve(op, x, groups), x));
  for (const stage of tail.split(' ')) expect(program).toMatch(RegExp(`"tail":"[^"]*${stage}`));
  expect(program).not.toMatch(/"kind":"(chain|elementwise|pad|conv)"/);
});

test.each([
  ['another gate', (op, y, x) => op('Mul', y, op('Sigmoid', op('Mul', x, y)))],
  ['another cubic', (op, y) => gate(op, y, op('Mul', cubic(op, y), number(1.01)))],
  ['a divisor', (op, y) => op('Div', number(1), op('Add', op('Relu', y), number(1)))],
  ['a layer that is read twice', (op, y) => op('Add', y, op('HardSwish', y))],
])('%s is computed as it is written', async (_, finish) => {
  await programOf((op, x) => finish(op, convolve(op, x), x));
});

test('a padded pool copies nothing', async () => {
  const pool = { ...PADS, kernel_shape: [3, 3], strides: [2, 2] };
  const program = await programOf((op, x) => op('MaxPool', convolve(op, x), pool));
  expect(program).not.toContain('"kind":"pad"');
});

test('pixels that become tokens, and pixels again, stay where they are', async () => {
  const program = await programOf((op, x) => {
    const image = convolve(op, x);
    const tokens = op('Transpose', op('Reshape', image, ints(0, 0, -1)), { perm: [0, 2, 1] });
    const mixed = op('MatMul', tokens, random([18, 18], 'float32', 5));
    const planes = op('Transpose', mixed, { perm: [0, 2, 1] });
    return convolve(op, op('Reshape', planes, op('Shape', image)), 18);
  });
  expect(program.match(/"kind":"transpose"/g)).toHaveLength(2);
});
