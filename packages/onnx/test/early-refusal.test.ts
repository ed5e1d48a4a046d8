// A graph that is sure to pass a limit is refused before the work of getting there is done.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test, vi } from 'vitest';
import { operatorOf } from '../src/ops/table.js';
import { expectAgreement, failure, listen, load, random, runHere } from './peer.js';
import { count, flag, number } from './subgraphs.js';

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

/** A loop over `list`, whose body has the prefix `name`. With `isWhile`, its condition counts. */
function looped(graph, list, { name = 'b', trips, isWhile = false }, update) {
  const body = new GraphBuilder(name);
  const counter = body.input(`${name}.i`, 'int64', []);
  const going = body.input(`${name}.going`, 'bool', []);
  const next = update(body, body.sequence('input', `${name}.list`, 'float32'));
  const goesOn = isWhile ? ['Less', [counter, count(trips - 1)]] : ['Identity', [going]];
  body.output(body.apply(...goesOn), 'bool', []);
  body.sequence('output', next, 'float32');
  return graph.apply('Loop', [isWhile ? '' : count(trips), flag(true), list], { body });
}

const first = (graph, list) => graph.apply('SequenceAt', [list, count(0)]);
const wide = (width) => (body, list) =>
  body.apply('SequenceConstruct', [chain(body, first(body, list), width)]);
const loopOf = (how, update) =>
  graphOf((graph, x) =>
    first(graph, looped(graph, graph.apply('SequenceConstruct', [x]), how, update)),
  );

function mapOf(items, width) {
  const body = new GraphBuilder('b');
  body.output(chain(body, body.input('item', 'float32'), width), 'float32');
  return graphOf((graph, x) => {
    const list = graph.apply('SequenceConstruct', Array(items).fill(x));
    return first(graph, graph.apply('SequenceMap', [list], { body }));
  });
}

async function expectRefusal(graph, limit) {
  await using model = await load(graph);
  using variants = listen('tensorport:variant');
  await expect(runHere(model, feeds)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', limit));
  return variants.messages;
}

const nested = (body, list) => looped(body, list, { name: 'c', trips: 100 }, wide(30));

function branching(body) {
  const [then_branch, else_branch] = ['t', 'e'].map((name) => {
    const branch = new GraphBuilder(name);
    branch.output(chain(branch, 'x', 100), 'float32');
    return branch;
  });
  const largest = body.apply('ReduceMax', ['x'], { keepdims: 0 });
  const isPositive = body.apply('Greater', [largest, number(0)]);
  return body.apply('SequenceConstruct', [
    body.apply('If', [isPositive], { then_branch, else_branch }),
  ]);
}

test.each([
  ['a wide loop', '250000 nodes', () => loopOf({ trips: 2500 }, wide(100))],
  ['a wide while', '250000 nodes', () => loopOf({ trips: 2500, isWhile: true }, wide(100))],
  ['a long loop', '4096 iterations', () => loopOf({ trips: 4097 }, wide(1))],
  ['a long while', '4096 iterations', () => loopOf({ trips: 4097, isWhile: true }, wide(1))],
  ['a loop of loops', '250000 nodes', () => loopOf({ trips: 100 }, nested)],
  ['a loop of wide branches', '250000 nodes', () => loopOf({ trips: 2500 }, branching)],
  ['a wide SequenceMap', '250000 nodes', () => mapOf(2501, 100)],
])('%s is refused before any node of its body is traced', async (_, limit, make) => {
  using lower = vi.spyOn(operatorOf({ domain: '', operator: 'Neg' }), 'lower');
  await expectRefusal(make(), limit);
  expect(lower).not.toHaveBeenCalled();
});

test('a loop whose condition ends it in time may have any trip count', () => {
  const body = new GraphBuilder('b');
  body.input('i', 'int64', []);
  body.input('going', 'bool', []);
  const longer = body.apply('SequenceInsert', [body.sequence('input', 'list', 'float32'), 'x']);
  body.output(body.apply('Less', [body.apply('SequenceLength', [longer]), count(4)]), 'bool', []);
  body.sequence('output', longer, 'float32');
  const graph = graphOf((graph) => {
    const inputs = [count(2n ** 63n - 1n), flag(true), graph.apply('SequenceEmpty', [])];
    return graph.apply('ConcatFromSequence', [graph.apply('Loop', inputs, { body })], { axis: 0 });
  });
  return expectAgreement(graph, [feeds]);
});

test('a limit that lies past the end of a first program costs no compile', async () => {
  const shape = hostTensor('int64', [4097], Array(4097).fill(1));
  const graph = graphOf((graph, x) => graph.apply('Reshape', [chain(graph, x, 2100), shape]));
  expect(await expectRefusal(graph, '4096 elements')).toEqual([]);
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
