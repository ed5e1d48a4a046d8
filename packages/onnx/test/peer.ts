// Runs a model here and on onnxruntime-node, which is where expected values come from.

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor, toFloat32 } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import ort from 'onnxruntime-node';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { loadModel } from '../src/index.js';

export const client = await createClient(pjrt);
afterAll(() => client.dispose());

export const bytesInUse = (owner = client) => owner.devices[0].memoryStats().bytesInUse;

export const load = (graph, opset?) => loadModel(graph.toModel(opset), { client });

/** Values from -2 to 2 that are the same in every run. */
export function random(shape, dtype = 'float32', seed = 1) {
  let state = seed * 7919 + shape.length;
  const next = () => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state / 2 ** 32) * 4 - 2;
  };
  const length = shape.reduce((count, size) => count * size, 1);
  const fit = (value) => {
    if (dtype === 'bool') return Number(value > 0);
    if (dtype.startsWith('uint')) return Math.round(Math.abs(value) * 20);
    return dtype.startsWith('int') ? Math.round(value * 20) : value;
  };
  return hostTensor(dtype, shape, Array.from({ length }, next).map(fit));
}

export async function runHere(model, feeds, options?) {
  using outputs = await model.run(feeds, options);
  const results = {};
  for (const [name, tensor] of Object.entries(outputs)) {
    results[name] = { dtype: tensor.dtype, shape: tensor.shape, data: await tensor.read() };
  }
  return results;
}

export async function openPeer(source) {
  const session = await ort.InferenceSession.create(source, {
    graphOptimizationLevel: 'disabled',
    logSeverityLevel: 4,
    intraOpNumThreads: 1,
  });
  return {
    async run(feeds) {
      const tensors = Object.entries(feeds).map(([name, { dtype, data, shape }]) => [
        name,
        // It wraps 16-bit floats in a Float16Array where Node has one, which its addon cannot read.
        Object.assign(new ort.Tensor(dtype, data, shape), { cpuData: data }),
      ]);
      const outputs = await session.run(Object.fromEntries(tensors));
      return Object.fromEntries(
        Object.entries(outputs).map(([name, { type, dims, data }]) => [
          name,
          { dtype: type, shape: dims, data },
        ]),
      );
    },
    [Symbol.asyncDispose]: () => session.release(),
  };
}

export function expectClose(actual, expected, { absolute = 1e-5, relative = 1e-5 } = {}) {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
  for (const [name, wanted] of Object.entries(expected)) {
    const got = actual[name];
    expect({ name, dtype: got.dtype, shape: got.shape }).toEqual({
      name,
      dtype: wanted.dtype,
      shape: wanted.shape,
    });
    if (!wanted.dtype.includes('float')) {
      expect(got.data).toEqual(wanted.data);
      continue;
    }
    const [ours, theirs] = [got, wanted].map((x) =>
      x.dtype === 'float64' ? x.data : toFloat32(x),
    );
    const wrong = theirs.findIndex(
      (value, at) =>
        !Object.is(value, ours[at]) &&
        !(Math.abs(value - ours[at]) <= absolute + relative * Math.min(Math.abs(value), 1e38)),
    );
    expect(wrong, `${name}[${wrong}] is ${ours[wrong]}, not ${theirs[wrong]}`).toBe(-1);
  }
}

/** Runs each set of feeds on one model, and compares every output. */
export async function expectAgreement(graph, calls, { opset, ...tolerance } = {}) {
  const bytes = graph.toModel(opset);
  await using model = await loadModel(bytes, { client });
  await using peer = await openPeer(bytes);
  for (const feeds of calls)
    expectClose(await runHere(model, feeds), await peer.run(feeds), tolerance);
}

/** Collects the messages of a diagnostics channel until it is disposed. */
export function listen(name) {
  const messages = [];
  const collect = (message) => messages.push(message);
  subscribe(name, collect);
  return { messages, [Symbol.dispose]: () => unsubscribe(name, collect) };
}

export function failure(code, ...parts) {
  const pattern = parts.map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')).join('[^]*');
  return { code, message: expect.stringMatching(new RegExp(pattern)) };
}

/** Gives the clients that this test creates a compile cache of their own. */
export async function useEmptyCache() {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-cache-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
}
