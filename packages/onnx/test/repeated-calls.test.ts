// On cpu, a brief call that repeats the shapes of a recent one takes a shorter way. Nothing may show it.

import { setImmediate } from 'node:timers/promises';
import { createClient, hostTensor } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { bytesInUse, failure, runHere } from './peer.js';

const client = await createClient(cpu);
afterAll(() => client.dispose());

const floats = (...numbers) => hostTensor('float32', [numbers.length], numbers);
const integers = (...numbers) => hostTensor('int64', [numbers.length], numbers);
const FEEDS = { x: floats(1, 2, 3), at: integers(2, 0) };

/** A model that has run twice on `feeds`. */
async function warm(operator = 'Gather', feeds = FEEDS) {
  const graph = new GraphBuilder();
  const inputs = [graph.input('x', 'float32', ['n']), graph.input('at', 'int64', ['m'])];
  graph.node(operator, inputs, ['y']);
  graph.node('Neg', ['x'], ['z']);
  for (const name of ['y', 'z']) graph.output(name, 'float32');
  const model = await loadModel(graph.toModel(), { client });
  for (const _ of [1, 2]) await runHere(model, feeds);
  return model;
}

test('each call has results of its own, from the values that it was given', async () => {
  await using model = await warm();
  const before = bytesInUse(client);
  const x = floats(4, 5, 6);
  const pending = [model.run({ ...FEEDS, x }), model.run(FEEDS)];
  x.data.fill(0);
  const [first, second] = await Promise.all(pending);
  expect([...(await first.y.read()), ...(await second.y.read())]).toEqual([6, 4, 3, 1]);
  for (const results of [first, second]) results[Symbol.dispose]();
  expect(bytesInUse(client)).toBe(before);
});

test('other shapes, and other outputs, are heeded', async () => {
  await using model = await warm();
  expect(Object.keys(await runHere(model, FEEDS, { outputs: ['z'] }))).toEqual(['z']);
  expect(Object.keys(await runHere(model, FEEDS))).toEqual(['y', 'z']);
  expect((await runHere(model, { ...FEEDS, at: integers(1) })).y).toEqual(floats(2));
});

test('values that decide a shape are heeded', async () => {
  const x = floats(1, 2, 3, 4);
  await using model = await warm('Reshape', { x, at: integers(1, 4) });
  expect((await runHere(model, { x, at: integers(2, 2) })).y.shape).toEqual([2, 2]);
});

test('an input that steers is heeded as calls take turns, and is checked', async () => {
  const x = floats(1, 2, 3, 4);
  const at = integers(1, 4);
  await using model = await warm('Reshape', { x, at });
  for (const rows of [1n, 2n, 1n, 2n, 2n, 4n, 1n]) {
    at.data.set([rows, 4n / rows]);
    expect((await runHere(model, { x, at })).y.shape).toEqual([...at.data].map(Number));
  }
  const unsigned = { ...at, data: new BigUint64Array(at.data.buffer) };
  await expect(model.run({ x, at: unsigned })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'a BigInt64Array'),
  );
});

test('shapes that take turns each get their own results', async () => {
  await using model = await warm();
  for (let call = 0; call < 30; call++) {
    const numbers = Array.from({ length: 3 + ((call * call) % 11) }, (_, at) => call + at + 1);
    const { y, z } = await runHere(model, { ...FEEDS, x: floats(...numbers) });
    expect([y, z]).toEqual([floats(call + 3, call + 1), floats(...numbers.map((x) => -x))]);
  }
});

test.each([
  [{ at: integers(3, 0) }, 'an index must be from -3 to 2'],
  [{ x: { ...FEEDS.x, data: new Int32Array(3) } }, 'a Float32Array'],
  [{ x: { ...FEEDS.x, data: new Float32Array(2) } }, 'must have length 3'],
  [{ x: null }, 'must be a tensor'],
  [{ other: FEEDS.x }, 'there is no input "other"'],
])('a mistake gets its usual error: %#', async (changes, text) => {
  await using model = await warm();
  await expect(model.run({ ...FEEDS, ...changes })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', text),
  );
});

test('an abort and a disposal refuse it', async () => {
  const model = await warm();
  await expect(model.run(FEEDS, { signal: AbortSignal.abort('no') })).rejects.toBe('no');
  const disposal = model.dispose();
  await expect(model.run(FEEDS)).rejects.toMatchObject({ code: 'DISPOSED' });
  await disposal;
});

test('an endless loop of calls lets the event loop turn', async () => {
  await using model = await warm();
  let hasTurned = false;
  void setImmediate().then(() => {
    hasTurned = true;
  });
  while (!hasTurned) await runHere(model, FEEDS);
});

/** A model that has run twice, and whose runs are too long for the calling thread. */
async function warmAndLong() {
  const graph = new GraphBuilder();
  const [x, at] = [graph.input('x', 'float32', ['n']), graph.input('at', 'int64', ['m'])];
  const square = graph.apply('Expand', [graph.apply('Gather', [x, at]), integers(600, 600)]);
  graph.node('ReduceMax', [graph.apply('MatMul', [square, square])], ['y'], { keepdims: 0 });
  graph.output('y', 'float32');
  const model = await loadModel(graph.toModel(), { client });
  for (const _ of [1, 2]) await runHere(model, { ...FEEDS, at: integers(0) });
  return model;
}

test('a longer call has its own values and its usual error, and outlasts a disposal', async () => {
  const before = bytesInUse(client);
  const model = await warmAndLong();
  await expect(model.run({ ...FEEDS, at: integers(3) })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'an index must be from -3 to 2'),
  );
  const at = integers(1);
  const running = runHere(model, { ...FEEDS, at });
  const next = runHere(model, { ...FEEDS, at: integers(2) });
  at.data.fill(0n);
  await model.dispose();
  expect((await running).y.data[0]).toBe(600 * 2 ** 2);
  expect((await next).y.data[0]).toBe(600 * 3 ** 2);
  expect(bytesInUse(client)).toBe(before);
});
