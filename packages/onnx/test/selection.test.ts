import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { expectAgreement, listen, load, onCpu, random, runHere } from './peer.js';
import { expectNode, fed } from './single-node.js';

const mask = (...bits) => hostTensor('bool', [bits.length], bits);

function nonZero(dtype, shape) {
  const graph = new GraphBuilder();
  graph.output(graph.apply('NonZero', [graph.input('x', dtype, shape)]), 'int64');
  return graph;
}

test('NonZero finds some, none or all', () => {
  const filled = (value) => hostTensor('bool', [2, 2, 4], new Array(16).fill(value));
  const inputs = [random([3, 5, 7], 'bool'), filled(0), filled(1), random([2, 0, 3], 'bool')];
  return expectAgreement(
    nonZero('bool', ['a', 'b', 'c']),
    inputs.map((x) => ({ x })),
  );
});

test('NonZero counts NaN, but not a negative zero', () =>
  expectAgreement(nonZero('float32', ['n']), [
    { x: hostTensor('float32', [5], [0, Number.NaN, -0, 0.5, -1]) },
    { x: hostTensor('float32', [1], [2]) },
  ]));

test('NonZero handles a long input', () =>
  expectAgreement(nonZero('bool', ['n']), [{ x: random([70_000], 'bool') }]));

test('one trace serves every count from 2 on', async () => {
  await using model = await load(nonZero('bool', [5]));
  await runHere(model, { x: mask(1, 0, 1, 0, 0) });
  using traces = listen('tensorport:trace');
  const outputs = await runHere(model, { x: mask(0, 1, 0, 1, 1) });
  expect([...outputs.v0.data]).toEqual([1n, 3n, 4n]);
  expect(traces.messages).toEqual([]);
});

test.for([0, -1, undefined])('Compress picks along the axis %s', (axis) =>
  expectNode('Compress', [fed(random([3, 4])), fed(mask(1, 0, 1))], { attributes: { axis } }),
);

test('Compress takes a condition that is an initializer', () =>
  expectNode('Compress', [fed(random([3, 4])), mask(0, 1, 1)], { attributes: { axis: 0 } }));

test('Compress passes over a condition past the end', () =>
  expectNode('Compress', [fed(random([2])), fed(mask(1, 0, 1))]));

test('a mask is counted once, however it is inverted and repeated', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'bool', ['n']);
  const inverse = graph.apply('Not', [x]);
  const repeated = graph.apply('Expand', [inverse, hostTensor('int64', [2], [3, 1])]);
  for (const source of [inverse, x, x, repeated, graph.apply('Not', [repeated])]) {
    graph.output(graph.apply('NonZero', [source]), 'int64');
  }
  using programs = listen(onCpu ? 'tensorport:trace' : 'tensorport:variant');
  await expectAgreement(graph, [{ x: mask(1, 0, 1, 0, 0) }]);
  expect(programs.messages).toHaveLength(2);
  await expectAgreement(graph, [{ x: mask(1, 1) }, { x: mask() }]);
});
