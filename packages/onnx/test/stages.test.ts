import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import {
  bytesInUse,
  expectAgreement,
  expectClose,
  failure,
  listen,
  load,
  openPeer,
  random,
  runHere,
  usePadding,
} from './peer.js';

const number = (value) => hostTensor('float32', [], [value]);
const integer = (value) => hostTensor('int64', [], [value]);

/** A graph in which `build` gets a size that is computed from the float input `length`. */
function sizedByData(build) {
  const graph = new GraphBuilder();
  graph.input('x', 'float32', ['n']);
  const magnitude = graph.apply('Abs', [graph.input('length', 'float32', [1])]);
  const size = graph.apply('Cast', [magnitude], { to: typeCode('int64') });
  graph.output(graph.apply('Softmax', [build(graph, size)]), 'float32');
  return graph;
}

const sized = (length) => ({ x: random([12]), length: hostTensor('float32', [1], [length]) });

const range = (graph, size) => {
  const end = graph.apply('Squeeze', [size]);
  const steps = graph.apply('Range', [integer(0), end, integer(1)]);
  return graph.apply('Cast', [steps], { to: typeCode('float32') });
};

describe('a size that comes from float data', () => {
  const withSize = (graph, size, other) => graph.apply('Concat', [ints(other), size], { axis: 0 });
  const builders = {
    Reshape: (graph, size) => graph.apply('Reshape', ['x', withSize(graph, size, -1)]),
    ConstantOfShape: (graph, size) => graph.apply('ConstantOfShape', [withSize(graph, size, 2)]),
    Range: range,
    Expand: (graph, size) =>
      graph.apply('Expand', [graph.apply('Unsqueeze', ['x', ints(1)]), withSize(graph, size, 1)]),
  };

  test.for(Object.keys(builders))('shapes the result of %s', (name) =>
    expectAgreement(sizedByData(builders[name]), [3.7, -4.2, 1].map(sized)),
  );

  test('costs a compile for each bucket, not for each value', async () => {
    usePadding('auto');
    const lengths = Array.from({ length: 60 }, (_, at) => at + 2);
    using variants = listen('tensorport:variant');
    using traces = listen('tensorport:trace');
    await expectAgreement(sizedByData(range), lengths.map(sized));
    expect(variants.messages.length).toBeLessThan(15);
    expect(traces.messages).toHaveLength(2);
  });

  test('may not fit, which is an error that leaks nothing', async () => {
    await using model = await load(sizedByData(builders.Reshape));
    const expected = await runHere(model, sized(3));
    const before = bytesInUse();
    await expect(model.run(sized(5))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Reshape)'),
    );
    expect(await runHere(model, sized(3))).toEqual(expected);
    await expect.poll(bytesInUse).toBe(before);
  });

  test('is refused if it has too many elements to be a shape', async () => {
    const graph = new GraphBuilder();
    const shape = graph.apply('Cast', [graph.input('x', 'float32', ['n'])], {
      to: typeCode('int64'),
    });
    graph.output(graph.apply('ConstantOfShape', [shape]), 'float32');
    await using model = await load(graph);
    await expect(model.run({ x: random([8193]) })).rejects.toMatchObject(
      failure('LIMIT_EXCEEDED', 'at most 8192'),
    );
  });
});

/** Works on the elements of `x` that exceed `least`, which `pick` finds from a mask. */
function filtering(pick) {
  const graph = new GraphBuilder();
  const inputs = [graph.input('x', 'float32', ['n']), graph.input('least', 'float32', [])];
  const picked = pick(graph, graph.apply('Greater', inputs));
  const total = graph.apply('ReduceSum', [picked]);
  graph.output(graph.apply('Concat', [total, picked], { axis: -1 }), 'float32');
  return graph;
}

const pickers = {
  NonZero: (graph, mask) => graph.apply('Gather', ['x', graph.apply('NonZero', [mask])]),
  Compress: (graph, mask) => graph.apply('Compress', ['x', mask]),
};

test.for(Object.keys(pickers))('work goes on after %s, whether it finds some or none', (name) =>
  expectAgreement(
    filtering(pickers[name]),
    [0, 9].map((least) => ({ x: random([7]), least: number(least) })),
  ),
);

test('a count of elements costs a compile for each bucket, not for each value', async () => {
  usePadding('auto');
  const x = hostTensor(
    'float32',
    [40],
    Array.from({ length: 40 }, (_, at) => (at * 7) % 40),
  );
  const calls = Array.from({ length: 41 }, (_, at) => ({ x, least: number(at - 1) }));
  using variants = listen('tensorport:variant');
  await expectAgreement(filtering(pickers.NonZero), calls);
  expect(variants.messages.filter(({ reason }) => reason === 'request').length).toBeLessThan(12);
});

describe('traces', () => {
  test('are tried oldest first, so a call keeps its variants', async () => {
    const graph = new GraphBuilder();
    graph.output(graph.apply('Neg', [graph.input('x', 'float32', ['batch', 'n'])]), 'float32');
    await using model = await load(graph);
    await runHere(model, { x: random([1, 50]) });
    await runHere(model, { x: random([3, 5]) });
    using variants = listen('tensorport:variant');
    await runHere(model, { x: random([1, 50]) });
    expect(variants.messages).toEqual([]);
  });

  test('are bounded, and the one that was used least recently goes', async () => {
    // The step of a range is held to, so each takes a trace. This one is empty and needs no program.
    const graph = new GraphBuilder();
    const step = graph.input('step', 'int64', []);
    graph.apply('Range', [integer(0), integer(0), step]);
    graph.output('v0', 'int64');
    await using model = await load(graph);
    const tracesFor = async (value) => {
      using traces = listen('tensorport:trace');
      await runHere(model, { step: integer(value) });
      return traces.messages.length;
    };
    for (let value = 2; value < 66; value++) await tracesFor(value);
    const counts = [];
    for (const value of [2, 66, 2, 3]) counts.push(await tracesFor(value));
    expect(counts).toEqual([0, 1, 0, 1]);
  });
});

describe('on IREE', () => {
  async function expectAgreementOnIree(graph, calls) {
    await using onIree = await createClient(iree);
    await using model = await loadModel(graph.toModel(), { client: onIree });
    await using peer = await openPeer(graph.toModel());
    for (const feeds of calls) expectClose(await runHere(model, feeds), await peer.run(feeds));
  }

  test('work goes on after NonZero', () =>
    expectAgreementOnIree(
      filtering(pickers.NonZero),
      [-1, 0].map((least) => ({ x: random([8]), least: number(least) })),
    ));

  test('a loop grows its state and stacks its results', () => {
    const body = new GraphBuilder('b');
    body.input('i', 'int64', []);
    body.output(body.apply('Identity', [body.input('going', 'bool', [])]), 'bool', []);
    const total = body.apply('ReduceSum', [body.input('state', 'float32')]);
    body.output(body.apply('Concat', ['state', total], { axis: 0 }), 'float32');
    body.output(total, 'float32', [1]);
    const graph = new GraphBuilder();
    const inputs = [graph.input('n', 'int64', []), '', graph.input('x', 'float32', ['length'])];
    graph.node('Loop', inputs, ['y', 'totals'], { body });
    for (const name of ['y', 'totals']) graph.output(name, 'float32');
    const calls = [4, 0].map((n) => ({ n: integer(n), x: random([3]) }));
    return expectAgreementOnIree(graph, calls);
  });
});
