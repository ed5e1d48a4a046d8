// Makes each call here and on onnxruntime-node, which is where expected values come from.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import peer from 'onnxruntime-node';
import { afterAll, expect, onTestFinished } from 'vitest';
import ours from '../src/index.js';

// It warns of every initializer that is also an input.
peer.env.logLevel = 'error';

export const folder = mkdtempSync(join(tmpdir(), 'tensorport-compat-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** `sum = x + bias` and `negated = -x`. `bias` is an input that has an initializer. */
export function sampleModel() {
  const graph = new GraphBuilder();
  graph.input('x', 'float32', ['rows', 2]);
  graph.input('bias', 'float32', [2]);
  graph.weight(hostTensor('float32', [2], [10, 20]), 'bias');
  graph.node('Add', ['x', 'bias'], ['sum']);
  graph.node('Neg', ['x'], ['negated']);
  graph.output('sum', 'float32', ['rows', 2]);
  graph.output('negated', 'float32', ['rows', 2]);
  return graph.toModel();
}

export const sampleFeeds = (ort) => ({ x: new ort.Tensor('float32', [1, 2, 3, 4], [2, 2]) });

/** A Tensor wraps 16-bit floats in a Float16Array where Node has one, which the peer cannot read. */
export function tensorFor(ort, type, data, dims) {
  const tensor = new ort.Tensor(type, data, dims);
  return ort === peer ? Object.assign(tensor, { cpuData: data }) : tensor;
}

/** A session that is released after the test. */
export async function open(ort, source = sampleModel(), ...rest) {
  const session = await ort.InferenceSession.create(source, ...rest);
  onTestFinished(() => session.release());
  return session;
}

/** Tensors by name as a list, so that a comparison covers their order and not their class. */
export function contentsOf(tensors) {
  return Object.entries(tensors).map(([name, { type, dims, size, location, data }]) => {
    return { name, type, dims, size, location, data };
  });
}

export async function expectSame(call) {
  expect(await call(ours)).toEqual(await call(peer));
}

export async function expectSameTensors(call) {
  await expectSame(async (ort) => contentsOf(await call(ort)));
}

/** Ours must also be of the peer's class, unless `name` gives another. */
export async function expectBothFail(call, code, words, name?) {
  const theirs = call(peer);
  await expect(theirs).rejects.toThrow();
  await expect(call(ours)).rejects.toMatchObject({
    name: name ?? (await theirs.catch((error) => error.name)),
    code,
    message: expect.stringContaining(words),
  });
}
