// Runs a model here and on onnxruntime-node, which is where expected values come from.

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { PADDING } from '@tensorport/graph/padding';
import { testPadding } from '@tensorport/onnx-builder/padding';
import pjrt from '@tensorport/pjrt';
import { expectClose, random } from '@tensorport/test-kit/tensors';
import ort from 'onnxruntime-node';
import { afterAll, expect, inject, onTestFinished, vi } from 'vitest';
import { loadModel } from '../src/index.js';

export { expectClose, random };

/** vitest.config.ts runs the files that check values a second time, with this set. */
export const onCpu = inject('onCpu') ?? false;
export const backend = onCpu ? cpu : pjrt;

export const client = await createClient(backend);
afterAll(() => client.dispose());

export const bytesInUse = (owner = client) => owner.devices[0].memoryStats().bytesInUse;

export const load = (graph, opset?) => loadModel(graph.toModel(opset), { client });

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

/** Runs each set of feeds on one model, and compares every output. */
export async function expectAgreement(graph, calls, { opset, ...tolerance } = {}) {
  const bytes = graph.toModel(opset);
  await using model = await loadModel(bytes, { client });
  await using peer = await openPeer(bytes);
  for (const feeds of calls)
    expectClose(await runHere(model, feeds), await peer.run(feeds), tolerance);
}

const BUCKETS = { prefill: undefined, ...PADDING };

/** Until the test ends, clients that pad do so in this way: `auto`, `none`, `high` or `low`. */
export function usePadding(mode) {
  Object.assign(PADDING, BUCKETS, mode === 'auto' ? {} : testPadding(mode));
  onTestFinished(() => void Object.assign(PADDING, BUCKETS));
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
