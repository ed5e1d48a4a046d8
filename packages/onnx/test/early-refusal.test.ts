// A graph that is sure to pass a limit is refused before the work of getting there is done.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { expectAgreement, failure, listen, load, random, runHere } from './peer.js';
import { count } from './subgraphs.js';

const feeds = { x: random([2, 3]) };

function chain(graph, start, length) {
  let last = start;
  for (let node = 0; node < length; node++) last = graph.apply('Neg', [last]);
  return last;
}

function graphOf(build) {
  const graph = new GraphBuilder();
  graph.output(build(graph, graph.input('x', 'float32', ['rows', 3])), 'float32');
  return graph;
}

async function expectRefusal(graph, limit) {
  await using model = await load(graph);
  using variants = listen('tensorport:variant');
  await expect(runHere(model, feeds)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', limit));
  return variants.messages;
}

test('a limit that lies past the end of a first program costs no compile', async () => {
  const shape = hostTensor('int64', [8193], Array(8193).fill(1));
  const graph = graphOf((graph, x) => graph.apply('Reshape', [chain(graph, x, 2100), shape]));
  expect(await expectRefusal(graph, '8192 elements')).toEqual([]);
});

test('a scan output that is sure to outgrow its limit is refused at its first row', async () => {
  const body = new GraphBuilder('b');
  body.input('i', 'int64', []);
  body.output(body.apply('Identity', [body.input('going', 'bool', [])]), 'bool', []);
  body.output(body.apply('Gather', ['x', ints(0)]), 'float32');
  const graph = graphOf((graph) => graph.apply('Loop', [count(2 ** 28), ''], { body }));
  await expectRefusal(graph, `iteration ${Math.floor(2 ** 31 / 12)}`);
});

test('an attribute lists 8192 axes at most', () =>
  expectRefusal(
    graphOf((graph, x) => graph.apply('Transpose', [x], { perm: Array(8193).fill(0) })),
    '8192 numbers',
  ));

test('a list in a Constant keeps each of its integers', () => {
  const value_ints = [0, -1, 2 ** 31, -(2 ** 32) - 1, 2 ** 53 - 1, 1n - 2n ** 63n];
  const graph = new GraphBuilder();
  graph.output(graph.apply('Neg', [graph.apply('Constant', [], { value_ints })]), 'int64');
  return expectAgreement(graph, [{}]);
});
