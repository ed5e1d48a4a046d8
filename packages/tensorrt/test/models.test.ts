import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { useTensorRtDouble } from '@tensorport/tensorrt-double';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import tensorrt from '../src/index.js';
import { whyRefused } from './refusal.js';

const double = await useTensorRtDouble({ flavour: 'rtx' });
afterEach(() => {
  double.reset();
  double.verify();
});

const graph = new GraphBuilder();
const inputs = ['a', 'b'].map((name) => graph.input(name, 'float32', ['n']));
graph.node('Add', inputs, ['sum']);
graph.node('Sub', inputs, ['difference']);
for (const name of ['sum', 'difference']) graph.output(name, 'float32', ['n']);

/** Starts a client, runs the model on each length, and gives how many plans that built. */
async function buildsFor(lengths, options = {}) {
  const before = double.count('buildSerializedNetwork');
  await using client = await createClient(tensorrt, { device: 1 });
  await using model = await loadModel(graph.toModel(), { client, ...options });
  for (const length of lengths) {
    const filled = (value) => hostTensor('float32', [length], Array(length).fill(value));
    using outputs = await model.run({ b: filled(3), a: filled(5) });
    const values = [await outputs.sum.read(), await outputs.difference.read()];
    expect(values).toEqual([filled(8).data, filled(2).data]);
  }
  return double.count('buildSerializedNetwork') - before;
}

const range = { min: [1], opt: [4], max: [8] };
const shapes = { a: range, b: range };

test('each new shape costs a build, unless a range covers it', async () => {
  expect(await buildsFor([2, 5, 2])).toBe(2);
  expect(await buildsFor([2, 5, 8], { shapes })).toBe(1);
});

test('an input outside its range gives the range', () =>
  expect(buildsFor([9], { shapes })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringMatching(/"a".*\[1\].*\[8\]/),
  }));

test('a second start builds nothing', async () => {
  const cache = mkdtempSync(join(tmpdir(), 'tensorport-plans-'));
  onTestFinished(() => rmSync(cache, { recursive: true }));
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', cache);
  expect([await buildsFor([2], { shapes }), await buildsFor([3], { shapes })]).toEqual([1, 0]);
});

test('a later plan is of the weights that were loaded, whatever their file holds by then', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-plans-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', join(folder, 'cache'));
  const stored = new GraphBuilder();
  stored.weight({ dtype: 'float32', shape: [4], external: { location: 'w', length: 16 } }, 'w');
  stored.node('Identity', [stored.input('x', 'float32', ['n'])], ['y']);
  stored.output('y', 'float32', ['n']);
  await using client = await createClient(tensorrt, { device: 1 });
  const load = (byte) => {
    writeFileSync(join(folder, 'w'), Buffer.alloc(16, byte));
    return loadModel(stored.toModel(), { client, externalData: folder });
  };
  const builds = [];
  for (const model of [await load(1), await load(1), await load(2)]) {
    await model.warmUp([{ x: [3] }]);
    builds.push(double.count('buildSerializedNetwork'));
    await model.dispose();
  }
  expect(builds).toEqual([1, 1, 2]);
});

test('the tests on hardware learn why TensorRT-RTX refuses an H100', async () => {
  expect(await whyRefused({ device: 0 })).toMatch(/compute capabilities .* has 9\.0/);
  expect(await whyRefused({ device: 1 })).toBeUndefined();
});
