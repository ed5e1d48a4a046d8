import { setTimeout } from 'node:timers/promises';
import { createClient, hostTensor } from '@tensorport/core';
import { viewOf } from '@tensorport/core/backend';
import { GraphBuilder } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { bytesInUse, client, listen, load, random, runHere, useEmptyCache } from './peer.js';

const ones = (...shape) =>
  hostTensor('float32', shape, new Float32Array(shape.reduce((a, b) => a * b)).fill(1));

/** The mean of `x`, which padding would change if it were counted. */
function mean() {
  const graph = new GraphBuilder();
  graph.node('ReduceMean', [graph.input('x', 'float32', ['n'])], ['y']);
  graph.output('y', 'float32');
  return graph;
}

async function expectMean(model, n) {
  const x = hostTensor('float32', [n], [...Array(n).keys()]);
  expect((await runHere(model, { x })).y.data[0]).toBeCloseTo((n - 1) / 2, 3);
}

const summary = ({ messages }) => messages.map(({ reason, shapes }) => [reason, ...shapes.x]);

test('one compile serves a bucket', async () => {
  await using model = await load(mean());
  using variants = listen('tensorport:variant');
  for (let n = 33; n <= 48; n++) await expectMean(model, n);
  expect(summary(variants)).toEqual([['request', 48]]);
});

test('a request that fits runs at once, and its own bucket follows in the background', async () => {
  await using model = await load(mean());
  await model.warmUp([{ x: [500] }]);
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const compile = client.compile.bind(client);
  using _ = vi
    .spyOn(client, 'compile')
    .mockImplementation((...given) => held.then(() => compile(...given)));
  using variants = listen('tensorport:variant');
  for (const n of [200, 20, 21, 22, 23, 24, 25]) await expectMean(model, n);
  expect(variants.messages).toEqual([]);
  release();
  await vi.waitFor(() => expect(variants.messages).toHaveLength(2), { timeout: 30_000 });
  expect(summary(variants).sort()).toEqual([
    ['better-fit', 224],
    ['better-fit', 32],
  ]);
});

test('a shape that keeps coming gets a variant with no padding', async () => {
  await using model = await load(mean());
  using variants = listen('tensorport:variant');
  for (let call = 0; call < 8; call++) await expectMean(model, 21);
  await vi.waitFor(() => expect(summary(variants)).toContainEqual(['steady', 21]), 30_000);
  await expectMean(model, 21);
});

test.for([
  ['no padding', 70_000],
  ['more padding than its bucket', 100_000],
])('a large input with %s stops being copied while other sizes vary', async ([, stored]) => {
  const graph = new GraphBuilder();
  const means = ['x', 'z'].map((name) =>
    graph.apply('ReduceMean', [graph.input(name, 'float32', [name])]),
  );
  graph.node('Add', means, ['y']);
  graph.output('y', 'float32');
  await using model = await load(graph);
  using storage = await client.tensor(
    hostTensor('float32', [stored], new Float32Array(stored).fill(Number.NaN).fill(2, 0, 70_000)),
  );
  using x = viewOf(storage, [70_000]);
  const expectSum = async (length) =>
    expect((await runHere(model, { x, z: ones(length) })).y.data[0]).toBeCloseTo(3);
  using variants = listen('tensorport:variant');
  for (let call = 0; call < 8; call++) await expectSum(33 + call);
  await vi.waitFor(() => expect(summary(variants)).toContainEqual(['steady', stored]), 30_000);

  using uploads = vi.spyOn(client, 'tensor');
  await expectSum(45);
  expect(uploads.mock.calls.filter(([{ shape }]) => shape[0] >= 70_000)).toEqual([]);
  expect(uploads).toHaveBeenCalled();
});

test('a background compile that fails is reported once, and fails no request', async () => {
  await using model = await load(mean());
  await model.warmUp([{ x: [500] }]);
  const error = new Error('no room');
  using _ = vi.spyOn(client, 'compile').mockRejectedValue(error);
  using variants = listen('tensorport:variant');
  await expectMean(model, 20);
  await vi.waitFor(() => expect(variants.messages).toHaveLength(1), 30_000);
  for (const n of [21, 22]) {
    await expectMean(model, n);
    await setTimeout(100);
  }
  expect(variants.messages).toMatchObject([{ reason: 'better-fit', error }]);
});

test.for(['compile', 'run'])(
  'a large variant that fails to %s fails no smaller request',
  async (step) => {
    await using model = await load(mean());
    const error = new Error('no room');
    const compile = client.compile.bind(client);
    using _ = vi.spyOn(client, 'compile').mockImplementationOnce(async (...given) => {
      const executable = await compile(...given);
      if (step === 'run') return Object.assign(executable, { run: () => Promise.reject(error) });
      executable.dispose();
      throw error;
    });
    const outcomes = await Promise.allSettled([500, 20].map((n) => expectMean(model, n)));
    expect(outcomes.map(({ reason }) => reason)).toEqual([error, undefined]);
    await expectMean(model, 40);
  },
);

test('another client finds warmed variants in the disk cache', async () => {
  await useEmptyCache();
  using compiles = listen('tensorport:compile');
  for (const start of [(model) => model.warmUp([{ x: [40] }]), (model) => expectMean(model, 35)]) {
    await using fresh = await createClient(pjrt);
    await using model = await loadModel(mean().toModel(), { client: fresh });
    await start(model);
  }
  expect(compiles.messages.map(({ cached }) => cached)).toEqual([false, true]);
});

test('a result that grows feeds the next run with no copy and one compile for each bucket', async () => {
  const graph = new GraphBuilder();
  const parts = [
    graph.input('x', 'float32', [2, 'n', 3]),
    graph.input('new', 'float32', [2, 1, 3]),
  ];
  graph.node('Concat', parts, ['y'], { axis: 1 });
  graph.output('y', 'float32');
  await using model = await load(graph);
  let { y } = await model.run({ x: ones(2, 2, 3), new: ones(2, 1, 3) });
  using reads = vi.spyOn(Object.getPrototypeOf(y), 'read');
  using variants = listen('tensorport:variant');
  while (y.shape[1] < 60) {
    using x = y;
    ({ y } = await model.run({ x, new: ones(2, 1, 3) }));
  }
  expect(summary(variants)).toEqual([['request', 2, 64, 3]]);
  expect(reads).toHaveBeenCalledTimes(1);
  expect(await y.read()).toEqual(ones(2, 60, 3).data);
  y.dispose();
});

function layer(width) {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['batch', 'length', width]);
  graph.node('MatMul', [x, random([width, width])], ['y']);
  graph.output('y', 'float32');
  return graph;
}

test('the weights are held once, however many variants there are', async () => {
  const before = bytesInUse();
  await using model = await load(layer(512));
  await model.warmUp([1, 2, 5, 20, 40, 100].map((length) => ({ x: [1, length, 512] })));
  expect((bytesInUse() - before) / (512 * 512 * 4)).toBeCloseTo(1, 1);
});

test('5,000 random shapes take a few variants, and leave no memory behind', async () => {
  await using model = await load(layer(4));
  await model.warmUp([{ x: [4, 400, 4] }]);
  const held = bytesInUse();
  using variants = listen('tensorport:variant');
  using traces = listen('tensorport:trace');
  const draws = random([10_000]).data.map((value) => (value + 2) / 4);
  for (let call = 0; call < 5000; call++) {
    const shape = [1 + Math.floor(draws[2 * call] * 3), 1 + Math.floor(draws[2 * call + 1] * 100)];
    using outputs = await model.run({ x: ones(...shape, 4) });
    expect(outputs.y.shape).toEqual([...shape, 4]);
  }
  await vi.waitFor(() => expect(bytesInUse()).toBe(held));
  expect(variants.messages.length).toBeLessThanOrEqual(64);
  expect(traces.messages.length).toBeLessThanOrEqual(4);
});
