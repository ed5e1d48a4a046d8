// What exporters write becomes cpu's kernels, and gives what the peer does at each size.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { onCpu, tracesOf } from './counting.js';
import { failure, random } from './peer.js';

const number = (value, dtype = 'float32') => hostTensor(dtype, [], [value]);
const IMAGE = ['n', 4, 'h', 'w'];
const images = [
  [1, 4, 6, 5],
  [2, 4, 3, 8],
].map((shape) => ({ x: random(shape) }));

function graphOf(inputs, build, dtype = 'float32') {
  const graph = new GraphBuilder();
  for (const [name, shape] of Object.entries(inputs)) graph.input(name, 'float32', shape);
  graph.output(
    build((...node) => graph.apply(...node)),
    dtype,
  );
  return graph;
}

const FREE = ['literal', 'broadcast', 'reshape', 'transpose', 'slice'];

/** Checks the results, and that no stage is traced twice. Returns the steps that do work in a run. */
async function stepsOf(graph, calls) {
  using compile = vi.spyOn(onCpu, 'compile');
  expect(Math.max(...(await tracesOf(graph, calls, { absolute: 1e-4 })))).toBe(1);
  const programs = compile.mock.calls.map(([{ source }]) => JSON.parse(source));
  return programs
    .flatMap(({ sizeCount, steps }) => (sizeCount > 0 ? steps : []))
    .filter(({ kind }) => !FREE.includes(kind))
    .map(({ target, name, kind }) => target ?? name ?? kind);
}

const stepsOnImages = (build) => stepsOf(graphOf({ x: IMAGE }, build), images);

const pointwise = (op, x, from = 4) => op('Conv', [x, random([4, from, 1, 1])]);

test('a block draws in its clamps and its residual', async () => {
  const steps = await stepsOnImages((op) => {
    const clamped = (x) => op('Clip', [x, number(0), number(6)]);
    const first = clamped(pointwise(op, 'x'));
    const spatial = op('Conv', [first, random([4, 1, 3, 3])], { group: 4, pads: [1, 1, 1, 1] });
    return op('Relu', [op('Add', [first, pointwise(op, clamped(spatial))])]);
  });
  expect(steps).toEqual(['dense', 'depthwise', 'dense']);
});

test('what follows an activation joins the tail, and what a tail lacks stays a step', async () => {
  const steps = await stepsOnImages((op) => {
    const first = op('Relu', [pointwise(op, 'x')]);
    const sum = op('Add', [op('Relu', [pointwise(op, first)]), first]);
    const scaled = op('Mul', [op('Add', [pointwise(op, sum), sum]), random([4, 1, 1])]);
    const spread = op('Conv', [scaled, random([4, 1, 1, 1])], { group: 4 });
    return op('Sin', [op('Gelu', [spread])]);
  });
  expect(steps).toEqual(['dense', 'dense', 'dense', 'depthwise', 'sine']);
});

test("PyTorch's group normalization is one step between convolutions", async () => {
  const steps = await stepsOnImages((op) => {
    const x = pointwise(op, 'x');
    const groups = op('Reshape', [x, ints(0, 2, -1)]);
    const standard = op('InstanceNormalization', [groups, random([2]), random([2], 'float32', 2)]);
    return pointwise(op, op('Reshape', [standard, op('Shape', [x])]));
  });
  expect(steps).toEqual(['dense', 'groupNormalization', 'dense']);
});

test("a decoder's features are padded and joined in one copy", async () => {
  const steps = await stepsOnImages((op) => {
    const x = pointwise(op, 'x');
    const cropped = op('Slice', [x, ints(1, 1), ints(99, 99), ints(2, 3)]);
    const padded = op('Pad', [cropped, ints(0, 0, 1, 0, 0, 0, 0, 1)]);
    const joined = op('Concat', [x, padded], { axis: 1 });
    return op('Conv', [joined, random([4, 8, 3, 3])], { pads: [1, 1, 1, 1] });
  });
  expect(steps).toEqual(['dense', 'paddedConcat', 'dense']);
});

test.for([
  ['a softmax', (op, _, powers, total) => op('Div', [powers, total])],
  ['its logarithm', (op, shifted, _, total) => op('Sub', [shifted, op('Log', [total])])],
])('%s is found where it is spelled out', async ([, finish]) => {
  const spelled = (sumAxis) => (op) => {
    const shifted = op('Sub', ['x', op('ReduceMax', ['x', ints(1)])]);
    const powers = op('Exp', [shifted]);
    return finish(op, shifted, powers, op('ReduceSum', [powers, ints(sumAxis)]));
  };
  expect(await stepsOnImages(spelled(1))).toEqual(['softmax']);
  expect(await stepsOnImages(spelled(2))).not.toContain('softmax');
});

test.for([
  ['LSTM', 4, {}, 'recurrence'],
  ['GRU', 3, { linear_before_reset: 1 }, 'recurrence'],
  ['GRU', 3, {}, 'scan'],
  ['LSTM', 4, { input_forget: 1 }, 'scan'],
])('%s of %i gates with %o loops in a %s', async ([operator, gates, attributes, loop]) => {
  const graph = graphOf({ x: ['t', 'n', 3] }, (op) =>
    op(
      operator,
      [
        'x',
        ...[[gates * 5, 3], [gates * 5, 5], [gates * 10]].map((shape) => random([2, ...shape])),
      ],
      {
        ...attributes,
        hidden_size: 5,
        direction: 'bidirectional',
      },
    ),
  );
  const steps = await stepsOf(graph, [{ x: random([4, 2, 3]) }, { x: random([1, 1, 3]) }]);
  expect(steps.filter((step) => step === loop)).toHaveLength(loop === 'scan' ? 2 : 1);
});

test('a transform serves every length', async () => {
  const graph = graphOf({ x: ['n', 'length', 2] }, (op) => op('DFT', ['x']));
  const calls = [1, 2, 3, 8, 12, 37].map((length) => ({ x: random([2, length, 2]) }));
  expect(await stepsOf(graph, calls)).toEqual(['fourier']);
});

test('suppression serves every threshold and every count', async () => {
  const inputs = { boxes: [1, 'n', 4], scores: [1, 2, 'n'], overlap: [1], floor: [1] };
  const build = (op) => op('NonMaxSuppression', ['boxes', 'scores', ints(90), 'overlap', 'floor']);
  const calls = [
    [300, 0.7, -1],
    [1, 0.5, -3],
    [40, 0.1, 9],
    [70, 0, 0],
  ].map(([count, overlap, floor]) => ({
    boxes: random([1, count, 4]),
    scores: random([1, 2, count]),
    overlap: hostTensor('float32', [1], [overlap]),
    floor: hostTensor('float32', [1], [floor]),
  }));
  expect(await stepsOf(graphOf(inputs, build, 'int64'), calls)).toContain('nonMaxSuppression');
});

test("a kernel's error names its node", async () => {
  const graph = graphOf({ x: IMAGE, regions: [1, 4] }, (op) =>
    op('RoiAlign', ['x', 'regions', ints(0)]),
  );
  await using model = await loadModel(graph.toModel(), { client: onCpu });
  const regions = hostTensor('float32', [1, 4], [0, 0, 1e9, 1e9]);
  await expect(model.run({ ...images[0], regions })).rejects.toMatchObject(
    failure('LIMIT_EXCEEDED', '(RoiAlign)', '2^24 samples'),
  );
});
