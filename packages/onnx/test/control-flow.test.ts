import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { expectAgreement, failure, load, random, runHere } from './peer.js';
import { branch, count, flag, loopBody, number, start } from './subgraphs.js';

describe('If', () => {
  test('takes either branch, with captures and initializers whose names repeat', async () => {
    const graph = new GraphBuilder();
    graph.input('c', 'bool', []);
    graph.input('x', 'float32', ['n', 16]);
    graph.node('Relu', ['x'], ['r']);
    const branches = {
      then_branch: branch('MatMul', ['r', random([16, 4])]),
      else_branch: branch('Add', ['x', random([16], 'float32', 2)]),
    };
    graph.node('If', ['c'], ['y'], branches);
    graph.output('y', 'float32');
    const calls = [true, false, true].map((c, n) => ({ c: flag(c), x: random([n + 2, 16]) }));
    await expectAgreement(graph, calls);
  });

  test('nests, on a condition from a shape and on one from data', async () => {
    const outer = new GraphBuilder('outer');
    const isPositive = outer.apply('Greater', [outer.apply('ReduceSum', ['x']), number(0)]);
    const inner = { then_branch: branch('Neg', ['x']), else_branch: branch('Exp', ['x']) };
    outer.output(outer.apply('If', [isPositive], inner), 'float32');
    const graph = new GraphBuilder();
    graph.input('x', 'float32', ['n']);
    const isLong = graph.apply('Greater', [graph.apply('Size', ['x']), count(2)]);
    const y = graph.apply('If', [isLong], {
      then_branch: outer,
      else_branch: branch('Abs', ['x']),
    });
    graph.output(graph.apply('Add', [y, 'x']), 'float32');
    const calls = [
      [1, 2, 3],
      [1, -9, 3],
      [-1, 2],
      [4, 5, 6, 7],
    ];
    await expectAgreement(
      graph,
      calls.map((x) => ({ x: hostTensor('float32', [x.length], x) })),
    );
  });

  test('nests 32 deep, and no deeper', async () => {
    const nested = (depth) => {
      const branches = (level) => ({
        then_branch:
          level === depth ? branch('Neg', ['x']) : branch('If', ['c'], branches(level + 1)),
        else_branch: branch('Abs', ['x']),
      });
      const graph = new GraphBuilder();
      graph.input('c', 'bool', []);
      graph.input('x', 'float32', []);
      graph.node('If', ['c'], ['y'], branches(1));
      graph.output('y', 'float32');
      return graph;
    };
    await using model = await load(nested(32));
    const { y } = await runHere(model, { c: flag(true), x: number(3) });
    expect([...y.data]).toEqual([-3]);
    await expect(load(nested(33))).rejects.toMatchObject(failure('LIMIT_EXCEEDED', '32 deep'));
  });

  test('names a value that no graph around a branch defines', async () => {
    const graph = new GraphBuilder();
    const branches = { then_branch: branch('Neg', ['result2']), else_branch: branch('Neg', ['x']) };
    graph.input('x', 'float32', []);
    graph.output(graph.apply('If', [flag(true)], branches), 'float32');
    await expect(load(graph)).rejects.toMatchObject(failure('BAD_FILE', 'If', '"result2"'));
  });
});

describe('Scan', () => {
  function scanning(attributes) {
    const body = new GraphBuilder('b');
    for (const name of ['state', 'left', 'right']) body.input(name, 'float32');
    const next = body.apply('Add', [body.apply('Mul', ['state', 'left']), 'right']);
    body.output(next, 'float32');
    body.output(body.apply('Sub', [next, 'first']), 'float32');
    const graph = new GraphBuilder();
    graph.input('first', 'float32', [3]);
    for (const name of ['a', 'b']) graph.input(name, 'float32', [`${name}0`, `${name}1`]);
    graph.node('Scan', ['first', 'a', 'b'], ['last', 'all'], {
      body,
      num_scan_inputs: 2,
      ...attributes,
    });
    for (const name of ['last', 'all']) graph.output(name, 'float32');
    return graph;
  }
  const feeds = (a, b) => ({ first: random([3]), a: random(a), b: random(b, 'float32', 2) });

  test('goes along the first axis', () =>
    expectAgreement(scanning({}), [feeds([5, 3], [5, 3]), feeds([1, 3], [1, 3])]));

  test('goes along any axis, in either direction', () => {
    const graph = scanning({
      scan_input_axes: [0, -1],
      scan_input_directions: [1, 0],
      scan_output_axes: [1],
      scan_output_directions: [1],
    });
    return expectAgreement(graph, [feeds([4, 3], [3, 4])]);
  });

  test('passes its state on if there is nothing to scan', async () => {
    await using model = await load(scanning({}));
    const { last, all } = await runHere(model, feeds([0, 3], [0, 3]));
    expect(last.data).toEqual(random([3]).data);
    expect(all.data).toHaveLength(0);
  });

  test('needs its inputs to be equally long', async () => {
    await using model = await load(scanning({}));
    await expect(model.run(feeds([4, 3], [5, 3]))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Scan)', '[4, 5]'),
    );
  });
});

describe('a bad graph is an error that names the node', () => {
  const negating = () => loopBody((b) => [b.apply('Neg', ['state'])]);
  const either = () => ({ then_branch: branch('Neg', ['x']), else_branch: branch('Abs', ['x']) });
  const retyping = () => {
    const body = new GraphBuilder('b');
    body.input('i', 'int64', []);
    body.output(body.input('going', 'bool', []), 'bool', []);
    body.input('state', 'float32');
    body.output('i', 'int64');
    return body;
  };
  const scan = (attributes) => ({ body: negating(), num_scan_inputs: 1, ...attributes });

  test.for([
    ['If', 'must be bool, not int64', ['n'], either()],
    ['If', '"else_branch" is missing', ['c'], { then_branch: branch('Neg', ['x']) }],
    ['If', 'must have 0 inputs, but has 3', ['c'], { ...either(), else_branch: negating() }],
    ['If', 'one number where it has 8', [random([8], 'bool')], either()],
    ['Loop', '"body" is missing', ['n', 'c', 'x'], {}],
    ['Loop', 'must have 4 inputs, but has 3', ['n', 'c', 'x', 'x'], { body: negating() }],
    ['Loop', 'must be int64, not float32', ['x', 'c', 'x'], { body: negating() }],
    ['Loop', 'as float32, but leaves as int64', ['n', 'c', 'x'], { body: retyping() }],
    ['Loop', 'the shape [2]', [ints(1, 2), 'c', 'x'], { body: negating() }],
    ['Scan', 'from 1 to 1, but is 2', ['x'], scan({ num_scan_inputs: 2 })],
    ['Scan', 'must have 1 inputs', ['x'], scan({})],
  ])('%s: %s', async ([operator, problem, inputs, attributes]) => {
    const graph = new GraphBuilder();
    for (const [name, { dtype, shape }] of Object.entries(start(2)))
      graph.input(name, dtype, shape);
    graph.output(graph.apply(operator, inputs, attributes), 'float32');
    const run = async () => {
      await using model = await load(graph);
      await runHere(model, start(2));
    };
    await expect(run()).rejects.toMatchObject(failure('BAD_FILE', `(${operator})`, problem));
  });
});
