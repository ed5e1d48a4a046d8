import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, test, vi } from 'vitest';
import { client, expectAgreement, failure, listen, load, random, runHere } from './peer.js';

const flag = (value) => hostTensor('bool', [], [Number(value)]);
const count = (value) => hostTensor('int64', [], [value]);
const number = (value) => hostTensor('float32', [], [value]);

/** A branch with one float output, named alike in every branch. */
function branch(operator, inputs, attributes?) {
  const graph = new GraphBuilder();
  graph.node(operator, inputs, ['result'], attributes);
  graph.output('result', 'float32');
  return graph;
}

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

/** A body that carries `state`. `build` returns the next state, then any scan outputs. */
function loopBody(build, { prefix = 'b', goOn = (_body, _next) => 'going' } = {}) {
  const body = new GraphBuilder(prefix);
  body.input('i', 'int64', []);
  body.input('going', 'bool', []);
  body.input('state', 'float32');
  const [next, ...scanned] = build(body);
  body.output(body.apply('Identity', [goOn(body, next)]), 'bool', []);
  body.output(next, 'float32');
  for (const [name, shape] of scanned) body.output(name, 'float32', shape);
  return body;
}

/** Loops `n` times at most, from `x`. */
function looping(body, outputs = ['y']) {
  const graph = new GraphBuilder();
  graph.input('n', 'int64', []);
  graph.input('c', 'bool', []);
  graph.input('x', 'float32', ['rows', 4]);
  graph.node('Loop', ['n', 'c', 'x'], outputs, { body });
  for (const name of outputs) graph.output(name, 'float32');
  return graph;
}

const start = (n, c = true, rows = 2) => ({ n: count(n), c: flag(c), x: random([rows, 4]) });
const step = (body) => body.apply('Cast', ['i'], { to: typeCode('float32') });

describe('Loop', () => {
  test('carries, captures and stacks, also with no iteration', async () => {
    const body = loopBody((b) => {
      const product = b.apply('MatMul', ['state', random([4, 4])]);
      const next = b.apply('Tanh', [b.apply('Add', [product, b.apply('Mul', ['x', step(b)])])]);
      return [next, [b.apply('ReduceSum', [next, ints(0)], { keepdims: 0 }), [4]]];
    });
    const calls = [start(5), start(0), start(3, false), start(-1), start(1, true, 3)];
    await expectAgreement(looping(body, ['y', 'sums']), calls);
  });

  test('stops when its body says so', async () => {
    const goOn = (b, next) =>
      b.apply('Less', [b.apply('ReduceMax', [next], { keepdims: 0 }), number(20)]);
    const body = loopBody((b) => [b.apply('Add', ['state', number(3)])], { goOn });
    await expectAgreement(looping(body), [start(100), start(2)]);
  });

  test('nests, with names that shadow those around them', async () => {
    const inner = loopBody((b) => [b.apply('Add', [b.apply('Add', ['state', 'x']), step(b)])]);
    const outer = loopBody((b) => [b.apply('Loop', ['i', 'going', 'state'], { body: inner })], {
      prefix: 'outer',
    });
    await expectAgreement(looping(outer), [start(4)]);
  });

  test('branches in its body, on values from two graphs up', async () => {
    const body = loopBody((b) => {
      const total = b.apply('ReduceSum', ['state'], { keepdims: 0 });
      const branches = {
        then_branch: branch('Sub', ['state', b.apply('Mul', [total, number(0.5)])]),
        else_branch: branch('Mul', ['state', 'x']),
      };
      return [b.apply('If', [b.apply('Greater', [total, number(0)])], branches), [total, []]];
    });
    await expectAgreement(looping(body, ['y', 'totals']), [start(6), start(3, true, 5)]);
  });

  test('runs inside a branch, and work goes on after it', async () => {
    const body = loopBody((b) => [b.apply('Concat', ['state', 'x'], { axis: 0 })]);
    const graph = new GraphBuilder();
    graph.input('n', 'int64', []);
    graph.input('c', 'bool', []);
    graph.input('x', 'float32', ['rows', 4]);
    const chosen = graph.apply('If', ['c'], {
      then_branch: branch('Loop', ['n', 'c', 'x'], { body }),
      else_branch: branch('Neg', ['x']),
    });
    graph.output(graph.apply('Softmax', [chosen], { axis: 0 }), 'float32');
    await expectAgreement(graph, [start(3), start(3, false), start(0)]);
  });

  test('keeps calls that run together apart', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', 'x']), ['state', ['rows', 4]]]);
    await using model = await load(looping(body, ['y', 'all']));
    const calls = [start(7), start(2, true, 3), start(4, true, 5)];
    const together = await Promise.all(calls.map((feeds) => runHere(model, feeds)));
    for (const [at, feeds] of calls.entries()) {
      expect(together[at]).toEqual(await runHere(model, feeds));
    }
  });

  test('traces a body once and compiles it for each bucket, though its state grows', async () => {
    vi.stubEnv('TENSORPORT_ONNX_PADDING', 'auto');
    const body = loopBody((b) => [b.apply('Concat', ['state', random([1, 4])], { axis: 0 })]);
    using traces = listen('tensorport:trace');
    using variants = listen('tensorport:variant');
    await expectAgreement(looping(body), [start(60)]);
    expect(variants.messages.length).toBeLessThan(15);
    expect(traces.messages.filter(({ shapes }) => 'state' in shapes && 'i' in shapes)).toHaveLength(
      1,
    );
  });

  test('compiles nothing for each iteration, and frees what they made', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', step(b)]), [step(b), []]]);
    await using model = await load(looping(body, ['y', 'steps']));
    await runHere(model, start(1));
    const before = client.devices[0].memoryStats().bytesInUse;
    using variants = listen('tensorport:variant');
    const { steps } = await runHere(model, start(50));
    expect([...steps.data]).toEqual(Array.from({ length: 50 }, (_, i) => i));
    expect(variants.messages.filter(({ reason }) => reason !== 'steady')).toEqual([]);
    expect(client.devices[0].memoryStats().bytesInUse).toBe(before);
  });

  test('slices by the number of the iteration with a few programs', async () => {
    const body = loopBody((b) => {
      const from = b.apply('Unsqueeze', ['i', ints(0)]);
      const row = b.apply('Slice', [random([40, 4]), from, b.apply('Add', [from, ints(1)])]);
      return [b.apply('Add', ['state', row])];
    });
    using variants = listen('tensorport:variant');
    await expectAgreement(looping(body), [start(40)]);
    expect(variants.messages.length).toBeLessThan(10);
  });

  test('shares a weight with the graph around it', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', b.apply('Gather', ['table', 'i'])])]);
    const graph = looping(body);
    const table = random([65_536, 4]);
    graph.output(graph.apply('Gather', [graph.weight(table, 'table'), 'n']), 'float32');
    const before = client.devices[0].memoryStats().bytesInUse;
    await using model = await load(graph);
    await runHere(model, start(3));
    const used = client.devices[0].memoryStats().bytesInUse - before;
    expect(used / table.data.byteLength).toBeCloseTo(1, 1);
  });

  test('can be aborted if it never ends, and the model works afterwards', async () => {
    await using model = await load(looping(loopBody((b) => [b.apply('Neg', ['state'])])));
    const expected = await runHere(model, start(2));
    const before = client.devices[0].memoryStats().bytesInUse;
    const endless = model.run(start(2n ** 63n - 1n), { signal: AbortSignal.timeout(50) });
    await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
    await expect.poll(() => client.devices[0].memoryStats().bytesInUse).toBe(before);
    expect(await runHere(model, start(2))).toEqual(expected);
    expect(expected.y.data).toEqual(start(2).x.data);
  });

  test('names a scan output whose shape changes', async () => {
    const body = loopBody((b) => [b.apply('Concat', ['state', 'x'], { axis: 0 }), ['state']]);
    await using model = await load(looping(body, ['y', 'all']));
    await expect(model.run(start(2))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Loop)', '[2, 4]', '[4, 4] in iteration 1'),
    );
  });

  test('frees what it made if an iteration fails', async () => {
    const body = loopBody((b) => [b.apply('Add', ['state', b.apply('Gather', ['x', 'i'])])]);
    await using model = await load(looping(body));
    await runHere(model, start(2));
    const before = client.devices[0].memoryStats().bytesInUse;
    await expect(model.run(start(3))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Gather)', 'from -2 to 1, but is 2'),
    );
    await expect.poll(() => client.devices[0].memoryStats().bytesInUse).toBe(before);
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
