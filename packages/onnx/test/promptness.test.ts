// A model's work leaves the event loop and libuv's threads to the rest of the program.

import { readFile } from 'node:fs/promises';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadModel, type Model } from '../src/index.js';
import { client, load, random, runHere } from './peer.js';

/** It multiplies matrices of 1,024 rows from a small input, which takes tens of milliseconds. */
function slow() {
  const graph = new GraphBuilder();
  const x = graph.apply('Expand', [graph.input('x', 'float32', [1024]), ints(1024, 1024)]);
  let product = x;
  for (const _ of [1, 2, 3]) product = graph.apply('Tanh', [graph.apply('MatMul', [product, x])]);
  graph.node('ReduceMean', [product], ['y']);
  graph.output('y', 'float32');
  return graph;
}

const feeds = { x: random([1024]) };
let model: Model;
let expected: unknown;
beforeAll(async () => {
  model = await load(slow());
  expected = await runHere(model, feeds);
});
afterAll(() => model.dispose());

/**
 * No gap between timers may take half of the work's time. A busy machine can stall any one attempt,
 * but work that blocks stalls them all.
 */
async function expectTimersFire(start: () => Promise<() => Promise<unknown>>) {
  for (let attempt = 0; attempt < 10; attempt++) {
    const work = await start();
    const ticks = [performance.now()];
    const timer = setInterval(() => ticks.push(performance.now()), 1);
    await work().finally(() => clearInterval(timer));
    ticks.push(performance.now());
    const gaps = ticks.slice(1).map((tick, at) => tick - ticks[at]);
    if (Math.max(...gaps) < (ticks.at(-1) - ticks[0]) / 2) return;
  }
  expect.fail('No timer fired for most of the call, in each of ten attempts.');
}

test('timers fire during a load', () => {
  const graph = new GraphBuilder();
  let total = graph.input('x', 'float32', [1]);
  for (let node = 0; node < 10_000; node++) total = graph.apply('Add', [total, 'x']);
  graph.output(total, 'float32');
  const bytes = graph.toModel();
  return expectTimersFire(async () => async () => (await loadModel(bytes, { client })).dispose());
});

test('timers fire during a compile', () =>
  expectTimersFire(async () => {
    const fresh = await load(slow());
    return () => fresh.warmUp([{ x: [1024] }]).finally(() => fresh.dispose());
  }));

test('timers fire during a run', () => expectTimersFire(async () => () => runHere(model, feeds)));

test('a file is read while 64 runs wait', async () => {
  const controller = new AbortController();
  let finished = 0;
  const runs = Array.from({ length: 64 }, async () => {
    await runHere(model, feeds, { signal: controller.signal });
    finished++;
  });
  await runs[0];
  await readFile(new URL(import.meta.url));
  const finishedFirst = finished;
  controller.abort();
  await Promise.allSettled(runs);
  expect(finishedFirst).toBeLessThan(32);
});

test.for([
  ['runs', async () => model],
  ['compiles', () => load(slow())],
])('an abort while it %s rejects within that turn, and it works afterwards', async ([, open]) => {
  const subject = await open();
  const controller = new AbortController();
  const runs = [1, 2, 3].map(() => subject.run(feeds, { signal: controller.signal }));
  const last = Promise.allSettled(runs).then((outcomes) => outcomes.at(-1));
  await new Promise(setImmediate);
  controller.abort('stop');
  expect(await Promise.race([last, new Promise(setImmediate)])).toMatchObject({ reason: 'stop' });
  expect(await runHere(subject, feeds)).toEqual(expected);
  if (subject !== model) await subject.dispose();
});
