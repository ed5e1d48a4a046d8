import { createClient, type HostTensor, hostTensor } from '@tensorport/core';
import { describeBackend } from '@tensorport/core/conformance';
import { buildResNet18 } from '@tensorport/example-image-classification';
import { fetchModelFile } from '@tensorport/hub';
import { loadModel } from '@tensorport/onnx';
import pjrt from '@tensorport/pjrt';
import { whyNoGpu } from '@tensorport/tooling';
import { beforeEach, expect, test } from 'vitest';
import tensorrt, { type ShapeProfile } from '../src/index.js';
import { exclusions, QUANTIZED } from './exclusions.js';
import { programs } from './programs.js';
import { whyRefused } from './refusal.js';

const obstacle = (await whyNoGpu()) ?? (await whyRefused());
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

describeBackend(tensorrt, {
  module: new URL('../dist/index.js', import.meta.url),
  programs,
  skip: {
    ...exclusions,
    ...Object.fromEntries(
      QUANTIZED.map((dtype) => [`${dtype}.throughProgram`, 'it is a type for quantized layers']),
    ),
    'cache.damageIsAMiss': "it damages one of the cache's files, and TensorRT-RTX writes two",
  },
});

/** Relative to the largest value. TF32, which keeps 10 bits, would be further off. */
const TOLERANCE = 1e-4;
const TIMEOUT = 600_000;

type Feeds = Record<string, HostTensor>;

async function compare(source: string | Uint8Array, runs: Feeds[], shapes?: ShapeProfile) {
  await using gpu = await createClient(tensorrt);
  await using cpu = await createClient(pjrt, { platform: 'cpu' });
  await using ours = await loadModel(source, { client: gpu, shapes });
  await using reference = await loadModel(source, { client: cpu });
  for (const feeds of runs) {
    const [actual, expected] = await Promise.all([ours.run(feeds), reference.run(feeds)]);
    for (const { name } of reference.outputs) {
      expect(actual[name]?.shape).toEqual(expected[name]?.shape);
      const got = (await actual[name]?.as('float32').read()) ?? [];
      const wanted = [...((await expected[name]?.as('float32').read()) ?? [])];
      const largest = (list: number[]) => list.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
      const error = largest(wanted.map((x, at) => x - (got[at] as number)));
      expect(error).toBeLessThan(TOLERANCE * largest(wanted));
    }
  }
}

function tokens(batch: number, length: number): Feeds {
  const of = (value: (at: number) => number) =>
    hostTensor(
      'int64',
      [batch, length],
      Array.from({ length: batch * length }, (_, at) => value(at)),
    );
  return {
    input_ids: of((at) => 2000 + ((at * 7919) % 28_000)),
    attention_mask: of(() => 1),
    token_type_ids: of(() => 0),
  };
}

test("MiniLM gives the CPU's results", { timeout: TIMEOUT }, async () => {
  const range = { min: [1, 1], opt: [1, 128], max: [8, 128] };
  await compare(
    await fetchModelFile('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx'),
    [tokens(1, 16), tokens(8, 128), tokens(3, 7)],
    { input_ids: range, attention_mask: range, token_type_ids: range },
  );
});

test("ResNet-18 gives the CPU's results", { timeout: TIMEOUT }, async () => {
  const levels = Float32Array.from({ length: 3 * 224 * 224 }, (_, at) => Math.sin(at / 5));
  await compare(await buildResNet18(), [
    { pixels: hostTensor('float32', [1, 3, 224, 224], levels) },
  ]);
});
