import { hostTensor } from '@tensorport/core';
import { Variant } from '@tensorport/graph/padding';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { loadModel, type Model } from '../src/index.js';
import {
  bytesInUse,
  client,
  expectClose,
  failure,
  listen,
  openPeer,
  random,
  runHere,
} from './peer.js';

const [WORDS, WIDTH] = [2 ** 13, 32];

/** Enough weights to be worth merging. `mean` mixes all of a request's rows. */
function embedder() {
  const graph = new GraphBuilder();
  const ids = graph.input('ids', 'int64', ['batch', 'length']);
  const rows = graph.apply('Gather', [random([WORDS, WIDTH]), ids]);
  graph.node('MatMul', [rows, random([WIDTH, 5], 'float32', 2)], ['y']);
  graph.node('ReduceMean', ['y', ints(0, 1, 2)], ['mean'], { keepdims: 0 });
  graph.output('y', 'float32');
  graph.output('mean', 'float32');
  return graph.toModel();
}

const bytes = embedder();

/** Their lengths differ, within one bucket. */
const CALLS = Array.from({ length: 8 }, (_, call) => {
  const length = 5 + (call % 4);
  const ids = Array.from({ length: 2 * length }, (_, at) => 997 * call + 13 * at);
  return { ids: hostTensor('int64', [2, length], ids) };
});

const expected = [];
beforeAll(async () => {
  await using peer = await openPeer(bytes);
  for (const feeds of CALLS) expected.push(await peer.run(feeds));
});

const burst = (model) => CALLS.map((feeds) => runHere(model, feeds));

/** All the runs but the one at `exception` must give what the peer gives for each alone. */
async function expectResults(runs, exception?) {
  for (const [at, outcome] of (await Promise.allSettled(runs)).entries()) {
    if (at === exception) continue;
    expect(outcome.reason).toBeUndefined();
    expectClose(outcome.value, expected[at], { absolute: 1e-4 });
  }
}

/** Sends bursts until the model has tried to compile a variant that merges a whole one. */
async function sendUntilCompiled(model) {
  using variants = listen('tensorport:variant');
  const isWhole = ({ reason, shapes }) => reason === 'merge' && shapes.ids[0] === CALLS.length;
  await vi.waitFor(
    async () => {
      await expectResults(burst(model));
      expect(variants.messages.some(isWhole)).toBe(true);
    },
    { timeout: 30_000, interval: 200 },
  );
  return variants.messages.find(isWhole);
}

const spyOnMerged = () => vi.spyOn(Variant.prototype, 'runMerged');
const groupSizes = (spy) => spy.mock.calls.map(([requests]) => requests.length);

describe('once a merged variant is ready', () => {
  let model: Model;
  beforeAll(async () => {
    model = await loadModel(bytes, { client });
    await sendUntilCompiled(model);
  });
  afterAll(() => model.dispose());

  test('requests share one run, and each gets its own results', async () => {
    using merged = spyOnMerged();
    await expectResults(burst(model));
    expect(groupSizes(merged)).toEqual([8]);
    expect(merged.mock.settledResults).toMatchObject([{ type: 'fulfilled' }]);
  });

  test('a run may have places to spare', async () => {
    using merged = spyOnMerged();
    await expectResults(CALLS.slice(0, 7).map((feeds) => runHere(model, feeds)));
    expect(groupSizes(merged)).toEqual([7]);
  });

  test('a lone request waits for no timer', async ({ onTestFinished }) => {
    using merged = spyOnMerged();
    vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    await expectResults([runHere(model, CALLS[0])]);
    expect(merged).not.toHaveBeenCalled();
  });

  test('a bad index fails only its own request', async () => {
    using merged = spyOnMerged();
    const bad = { ids: hostTensor('int64', [2, 5], new Array(10).fill(1).with(7, WORDS)) };
    const runs = CALLS.with(3, bad).map((feeds) => runHere(model, feeds));
    await expectResults(runs, 3);
    await expect(runs[3]).rejects.toMatchObject(failure('INVALID_ARGUMENT', `${WORDS}`));
    expect(groupSizes(merged)).toEqual([8]);
  });

  test.for([
    ['runs', 2],
    ['waits', 10],
  ])('an abort while a request %s touches no other, and leaks nothing', async ([, aborted]) => {
    const held = bytesInUse();
    const [controller, reason] = [new AbortController(), new Error('too late')];
    const { runMerged } = Variant.prototype;
    using _ = spyOnMerged().mockImplementation(function (requests) {
      controller.abort(reason);
      return runMerged.call(this, requests);
    });
    const runs = [...CALLS, ...CALLS].map((feeds, at) =>
      runHere(model, feeds, at === aborted ? { signal: controller.signal } : {}),
    );
    await Promise.all([
      expectResults(runs.slice(0, 8), aborted),
      expectResults(runs.slice(8), aborted - 8),
    ]);
    await expect(runs[aborted]).rejects.toBe(reason);
    await vi.waitFor(() => expect(bytesInUse()).toBe(held), 10_000);
  });

  test('after a merged run fails, each of its requests runs alone', async () => {
    using merged = spyOnMerged().mockRejectedValue(new Error('no room'));
    await expectResults(burst(model));
    expect(groupSizes(merged)).toEqual([8]);
  });

  test('a result outlives those that it was merged with, and then leaves no memory', async () => {
    const held = bytesInUse();
    const outputs = await Promise.all(CALLS.map((feeds) => model.run(feeds)));
    for (const others of outputs.toSpliced(5, 1)) others[Symbol.dispose]();
    await expectResults(burst(model));
    const { dtype, shape } = outputs[5].y;
    const y = { dtype, shape, data: await outputs[5].y.read() };
    expectClose({ y }, { y: expected[5].y }, { absolute: 1e-4 });
    outputs[5][Symbol.dispose]();
    await vi.waitFor(() => expect(bytesInUse()).toBe(held), 10_000);
  });
});

test('a merged variant that does not compile fails no request', async () => {
  await using model = await loadModel(bytes, { client });
  await expectResults([runHere(model, CALLS[0])]);
  const error = new Error('no room');
  using _ = vi.spyOn(client, 'compile').mockRejectedValue(error);
  expect(await sendUntilCompiled(model)).toMatchObject({ error });
  await expectResults(burst(model));
});

test('dispose finishes the requests that wait, and frees everything', async () => {
  const held = bytesInUse();
  const model = await loadModel(bytes, { client });
  await sendUntilCompiled(model);
  const [first, second] = [burst(model), burst(model)];
  await Promise.all([model.dispose(), expectResults(first), expectResults(second)]);
  await vi.waitFor(() => expect(bytesInUse()).toBe(held), 10_000);
});

test('queueLimit refuses the runs past it, and takes more once there is room', async () => {
  await using model = await loadModel(bytes, { client, queueLimit: 7 });
  for (let round = 0; round < 2; round++) {
    const runs = burst(model);
    await expectResults(runs, 7);
    await expect(runs[7]).rejects.toMatchObject(failure('LIMIT_EXCEEDED', '7', 'queueLimit'));
  }
});

test.for([0, 1.5, Infinity, '8', null])('queueLimit cannot be %s', (queueLimit) =>
  expect(loadModel(bytes, { client, queueLimit })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'queueLimit'),
  ),
);
