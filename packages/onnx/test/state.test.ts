import { createClient, hostTensor } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { drawsFor } from '@tensorport/test-kit/draws';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { DECODERS, decoderOf } from './decoders.js';
import { expectClose, openPeer } from './peer.js';

/** A model on a client of its own, whose statistics are then all about it. */
async function openAlone(bytes) {
  const client = await createClient(cpu);
  const [model, peer] = [await loadModel(bytes, { client }), await openPeer(bytes)];
  onTestFinished(() => Promise.all([client.dispose(), peer[Symbol.asyncDispose]()]));
  return { client, model, peer, stats: () => client.devices[0].memoryStats() };
}

const onHost = (tensor) => ({ dtype: tensor.dtype, shape: tensor.shape, data: tensor.readSync() });
const allOnHost = (tensors) =>
  Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [name, onHost(tensor)]));
const asPasts = (cache) => Object.fromEntries(cache.map((part, at) => [`past${at}`, part]));
const presentsIn = ({ present0, present1 }) => (present1 ? [present0, present1] : [present0]);
const bytesIn = (cache) => cache.reduce((sum, { data }) => sum + data.byteLength, 0);

const STATE = [1, 2, 256, 64];
const ROW = hostTensor('float32', STATE.with(2, 1), Array(128).fill(7));

const UPDATES = {
  'an elementwise update': (graph) =>
    graph.node('Add', [graph.apply('Relu', ['state']), ROW], ['next']),
  'an update between reshapes': (graph) => {
    const flat = graph.apply('Reshape', ['state', ints(-1)]);
    graph.node('Reshape', [graph.apply('Neg', [flat]), ints(...STATE)], ['next']);
  },
  ScatterND: (graph) => {
    const places = hostTensor('int64', [1, 2, 1, 3], [0, 0, 5, 0, 1, 9]);
    graph.node('ScatterND', ['state', places, ROW], ['next']);
  },
  TensorScatter: (graph) => graph.node('TensorScatter', ['state', ROW, ints(5)], ['next']),
};

describe.for(Object.keys(UPDATES))('%s', (name) => {
  const graph = new GraphBuilder();
  graph.input('state', 'float32', STATE.with(2, 'room'));
  graph.output('next', 'float32');
  UPDATES[name](graph);
  const host = drawsFor(name).tensor(STATE);

  test('takes the memory of a donated input', async () => {
    const { client, model, peer, stats } = await openAlone(graph.toModel(24));
    let [state, expected] = [await client.tensor(host), host];
    for (let step = 0; step < 3; step++) {
      ({ next: state } = await model.run({ state }, { donate: [state] }));
      ({ next: expected } = await peer.run({ state: expected }));
    }
    expectClose({ state: onHost(state) }, { state: expected });
    expect(stats().peakBytesInUse + stats().runtime.keptBytes).toBeLessThan(1.1 * bytesIn([host]));
  });

  test('leaves alone an input that is not donated, or has a clone', async () => {
    const { client, model } = await openAlone(graph.toModel(24));
    const state = await client.tensor(host);
    await model.run({ state });
    const clone = state.clone();
    await model.run({ state: clone }, { donate: [clone] });
    expectClose({ state: onHost(state) }, { state: host }, { absolute: 0, relative: 0 });
  });
});

const LONG = 400;

test.for(Object.keys(DECODERS))('%s appends to its cache, and reads it in place', async (name) => {
  const { bytes, cacheOf, tokenAt } = decoderOf(DECODERS[name], drawsFor(name));
  const { model, peer, stats } = await openAlone(bytes);
  let expected = cacheOf(LONG);
  let cache = expected;
  const steps = [];
  for (let past = LONG; past < LONG + 8; past++) {
    const token = tokenAt(past);
    // Nothing is disposed, so a copy of the cache would show.
    const outputs = await model.run({ ...token, ...asPasts(cache) });
    const wanted = await peer.run({ ...token, ...asPasts(expected) });
    steps.push({ outputs, wanted, bytesInUse: stats().bytesInUse });
    [cache, expected] = [presentsIn(outputs), presentsIn(wanted)];
  }
  expect(steps.at(-1).bytesInUse - steps[1].bytesInUse).toBeLessThan(bytesIn(expected) / 20);
  expect(stats().runtime.keptBytes).toBeLessThan(bytesIn(expected) / 4);
  for (const { outputs, wanted } of [steps[1], steps.at(-1)]) {
    expectClose(allOnHost(outputs), wanted, { absolute: 1e-4 });
  }
});

describe('GroupQueryAttention', () => {
  const draw = drawsFor('entries');
  const { bytes, cacheOf, tokenAt } = decoderOf(DECODERS.GroupQueryAttention, draw);

  test('copies a cache in which an entry goes back', async () => {
    const { model, peer } = await openAlone(bytes);
    let cache = cacheOf(20);
    for (const past of [20, 21]) {
      cache = presentsIn(await model.run({ ...tokenAt(past), ...asPasts(cache) }));
    }
    const before = asPasts(cache.map(onHost));
    const token = { ...tokenAt(22), lasts: hostTensor('int32', [2], [22, 9]) };
    const outputs = await model.run({ ...token, ...asPasts(cache) });
    expectClose(allOnHost(outputs), await peer.run({ ...token, ...before }), { absolute: 1e-4 });
    expectClose(allOnHost(asPasts(cache)), before, { absolute: 0, relative: 0 });
  });

  test('writes into a donated cache that came with room', async () => {
    const { client, model, peer, stats } = await openAlone(bytes);
    const host = cacheOf(LONG);
    const donate = await Promise.all(host.map((part) => client.tensor(part)));
    const token = tokenAt(30);
    const outputs = await model.run({ ...token, ...asPasts(donate) }, { donate });
    const wanted = await peer.run({ ...token, ...asPasts(host) });
    expectClose(allOnHost(outputs), wanted, { absolute: 1e-4 });
    expect(stats().peakBytesInUse).toBeLessThan(1.1 * bytesIn(host));
  });
});
