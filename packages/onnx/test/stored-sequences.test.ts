// Sequences whose lengths and positions are data.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { onCpu, tracesOf } from './counting.js';
import { bytesInUse, failure, client as onPjrt, random, runHere } from './peer.js';
import { count, flag, number } from './subgraphs.js';

/** A graph of `x` and `n` whose outputs `build` gives. */
function graphOf(build) {
  const graph = new GraphBuilder();
  graph.input('x', 'float32', ['rows', 3]);
  graph.input('n', 'int64', []);
  for (const name of [build((...node) => graph.apply(...node), graph)].flat())
    graph.output(name, 'float32');
  return graph;
}

/** What `update` makes of `list` in `n` iterations. */
function looped(graph, list, update, trips = 'n') {
  const body = new GraphBuilder(`${list}.body`);
  const counter = body.input(`${list}.i`, 'int64', []);
  body.output(body.apply('Identity', [body.input(`${list}.going`, 'bool', [])]), 'bool', []);
  const given = body.sequence('input', `${list}.given`, 'float32');
  const result = update((...node) => body.apply(...node), given, counter, body);
  body.sequence('output', result, 'float32');
  return graph.apply('Loop', [trips, flag(true), list], { body });
}

const joined = (op, list, axis = 0) => op('ConcatFromSequence', [list], { axis });
const call = (rows, n) => ({ x: random([rows, 3]), n: count(n) });

const UPDATES = {
  'appends items of growing shapes': (op, list, i) =>
    op('SequenceInsert', [list, op('Slice', ['x', ints(0), op('Unsqueeze', [i, ints(0)])])]),
  'inserts in the middle and erases at the front': (op, list) => {
    const middle = op('Div', [op('SequenceLength', [list]), count(2)]);
    const item = op('Neg', [op('SequenceAt', [list, count(-1)])]);
    return op('SequenceErase', [op('SequenceInsert', [list, item, middle]), count(0)]);
  },
  'pops and pushes': (op, list) => {
    const top = op('Add', [op('SequenceAt', [list, count(-1)]), number(1)]);
    return op('SequenceInsert', [op('SequenceInsert', [op('SequenceErase', [list]), top]), 'x']);
  },
  'appends twice to one sequence': (op, list) => {
    const [a, b] = ['Neg', 'Abs'].map((name) => op('SequenceInsert', [list, op(name, ['x'])]));
    const both = op('Sub', [op('SequenceAt', [a, count(-1)]), op('SequenceAt', [b, count(-1)])]);
    return op('SequenceInsert', [list, both]);
  },
  'has a loop of its own': (_, list, i, body) =>
    looped(body, list, (op, inner) => op('SequenceInsert', [inner, 'x']), i),
};

describe.for([
  ['cpu', onCpu],
  ['pjrt', onPjrt],
])('on %s', ([, client]) => {
  test.for(Object.keys(UPDATES))('a loop %s, and leaves what it started from as it was', (name) => {
    const graph = graphOf((op, graph) => {
      const first = op('SequenceConstruct', ['x', op('Exp', ['x'])]);
      const second = looped(graph, first, UPDATES[name], count(1));
      return [looped(graph, second, UPDATES[name]), second].map((list) => joined(op, list));
    });
    return tracesOf(graph, [call(4, 5), call(4, 0)], { client });
  });

  test('a position that is out of range is an error that leaks nothing', async () => {
    const graph = graphOf((op, graph) =>
      joined(
        op,
        looped(graph, op('SplitToSequence', ['x']), (op, list) => op('SequenceErase', [list])),
      ),
    );
    await using model = await loadModel(graph.toModel(), { client });
    await runHere(model, call(3, 1));
    const before = bytesInUse(client);
    await expect(model.run(call(3, 4))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(SequenceErase)', 'but is -1'),
    );
    await expect(model.run(call(3, 3))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(ConcatFromSequence)', 'is empty'),
    );
    await expect.poll(() => bytesInUse(client)).toBe(before);
  });
});

test('a loop of 5,000 steps over a sequence costs one trace of each stage', async () => {
  const graph = graphOf((op, graph) => {
    const rows = op('SplitToSequence', ['x'], { keepdims: 0 });
    const grown = looped(graph, op('SequenceEmpty', []), (op, list, i) =>
      op('SequenceInsert', [list, op('Tanh', [op('SequenceAt', [rows, i])])]),
    );
    return op('ConcatFromSequence', [grown], { axis: -1, new_axis: 1 });
  });
  const counts = await tracesOf(graph, [call(1, 1), call(5000, 5000), call(7, 2)]);
  expect(Math.max(...counts)).toBe(1);
});

test.for([
  ['parts of two', () => count(2), 0],
  ['parts that are listed', (op) => op('Expand', [ints(1), op('Shape', ['x'], { end: 1 })]), 0],
  ['columns', () => undefined, 1],
])('any number of rows is split into %s, mapped and joined', async ([, lengths, axis]) => {
  const body = new GraphBuilder('b');
  const [item, other] = ['item', 'other'].map((name) => body.input(name, 'float32'));
  body.output(body.apply('Mul', [item, body.apply('ReduceSum', [other])]), 'float32');
  const graph = graphOf((op) => {
    const parts = op('SplitToSequence', ['x', lengths(op)], { axis });
    return joined(op, op('SequenceMap', [parts, parts], { body }), axis);
  });
  const counts = await tracesOf(graph, [call(1, 0), call(5, 0), call(2, 0), call(300, 0)]);
  expect(Math.max(...counts)).toBe(1);
});

test('a loop carries an optional that is empty at first', async () => {
  const body = new GraphBuilder('b');
  body.input('i', 'int64', []);
  body.output(body.apply('Identity', [body.input('going', 'bool', [])]), 'bool', []);
  const maybe = body.sequence('input', 'maybe', 'float32');
  const branchOf = (prefix, build) => {
    const branch = new GraphBuilder(prefix);
    branch.sequence('output', build(branch), 'float32');
    return branch;
  };
  const list = body.apply('If', [body.apply('OptionalHasElement', [maybe])], {
    then_branch: branchOf('t', (branch) => branch.apply('OptionalGetElement', [maybe])),
    else_branch: branchOf('e', (branch) => branch.apply('SequenceEmpty', [])),
  });
  body.sequence(
    'output',
    body.apply('Optional', [body.apply('SequenceInsert', [list, 'x'])]),
    'float32',
  );
  const graph = graphOf((op) =>
    joined(
      op,
      op('OptionalGetElement', [op('Loop', ['n', flag(true), op('Optional', [])], { body })]),
    ),
  );
  await using model = await loadModel(graph.toModel(), { client: onCpu });
  const feeds = call(1, 3);
  const [y] = Object.values(await runHere(model, feeds));
  expect([...y.data]).toEqual([...feeds.x.data, ...feeds.x.data, ...feeds.x.data]);
  await expect(model.run(call(1, 0))).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'is empty'),
  );
});

describe('a loop that appends without end', () => {
  const endless = graphOf((op, graph) =>
    joined(
      op,
      looped(graph, op('SequenceEmpty', []), (op, list) => op('SequenceInsert', [list, 'x'])),
    ),
  );
  const feeds = { x: hostTensor('float32', [1, 3], [1, 2, 3]), n: count(2n ** 63n - 1n) };

  test('can be aborted, though it runs no program', async () => {
    await using model = await loadModel(endless.toModel(), { client: onCpu });
    const run = model.run(feeds, { signal: AbortSignal.timeout(20) });
    await expect(run).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  test('stops at a limit', async () => {
    await using model = await loadModel(endless.toModel(), { client: onCpu });
    await expect(model.run(feeds)).rejects.toMatchObject(failure('LIMIT_EXCEEDED', '131072 items'));
  });
});
