// Small models as onnxruntime's own quantizers, converter and optimizers write them.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectClose, onCpu, openPeer, runHere } from './peer.js';

/** Where floats come between two quantizers, a last bit can move a value by a whole step. */
const [EXACT, FLOATS, HALVES, STEPS] = [0, 1e-5, 1e-2, 5e-2];

/** A model and its tools, the absolute tolerance, and operators that the tools must have written. */
const EVERYWHERE = [
  ['cnn+static-u8s8+all', EXACT, 'QLinearAdd QLinearMul QLinearConcat NhwcMaxPool QGemm'],
  ['lstm+dynamic-s8', STEPS, 'DynamicQuantizeLSTM'],
  ['bert+fused+dynamic', STEPS, 'QAttention QEmbedLayerNormalization'],
];
const ON_CPU = [
  ['cnn+static', EXACT, 'QLinearAveragePool QLinearGlobalAveragePool QLinearLeakyRelu'],
  ['cnn+static-s8', EXACT, 'QLinearConv QLinearSigmoid'],
  ['mlp+static-u8s8', EXACT, 'QLinearWhere QLinearSoftmax QGemm'],
  ['cnn+dynamic', STEPS, 'ConvInteger'],
  ['cnn+qdq', STEPS, 'DequantizeLinear'],
  ['cnn+qdq-4+extended', STEPS, 'QLinearConcat'],
  ['cnn+qdq-4', STEPS, 'DequantizeLinear'],
  ['mlp+qdq-16', HALVES, 'DequantizeLinear'],
  ['bert+fused+dynamic-s8+all', STEPS, 'QAttention DynamicQuantizeMatMul'],
  ['bert+nbits', FLOATS, 'MatMulNBits GatherBlockQuantized'],
  ['mlp+nbits-qdq', FLOATS, 'DequantizeLinear'],
  ['mlp+fp4', FLOATS, 'MatMulBnb4'],
  ['bert+nf4', FLOATS, 'MatMulBnb4'],
  ['bert+fused+float16', HALVES, 'Attention Cast'],
  ['cnn+all', FLOATS, 'FusedConv'],
  ['mlp+extended', FLOATS, 'FusedGemm'],
  ['bert+basic', FLOATS, 'LayerNormalization'],
  ['bert+extended', FLOATS, 'BiasGelu'],
];
const RECIPES = onCpu ? [...EVERYWHERE, ...ON_CPU] : EVERYWHERE;

const obstacle = await whyPythonCannotRun();
let folder: string;
let written: Record<string, { operators: string[]; feeds: object }>;

beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
beforeAll(async () => {
  if (obstacle) return undefined;
  folder = await mkdtemp(join(tmpdir(), 'tensorport-tools-'));
  const script = new URL('python/onnxruntime_tools.py', import.meta.url);
  written = JSON.parse(
    await runPython('writers', script, [folder, ...RECIPES.map(([name]) => name)]),
  );
  return () => rm(folder, { recursive: true });
}, 600_000);

const pathOf = (recipe) => join(folder, `${recipe}.onnx`);
const feedsOf = (recipe) =>
  Object.fromEntries(
    Object.entries(written[recipe].feeds).map(([name, parts]) => [name, hostTensor(...parts)]),
  );

test.for(RECIPES)('%s agrees with the peer', async ([recipe, absolute, operators]) => {
  expect(written[recipe].operators).toEqual(expect.arrayContaining(operators.split(' ')));
  await using model = await loadModel(pathOf(recipe), { client });
  await using peer = await openPeer(pathOf(recipe));
  const feeds = feedsOf(recipe);
  expectClose(await runHere(model, feeds), await peer.run(feeds), { absolute });
});

test.runIf(onCpu).for([
  ['cnn+static-u8s8+all', 5],
  ['mlp+static-u8s8', 3],
])('%s has all its %i layers on the kernels for codes', async ([recipe, count]) => {
  using compile = vi.spyOn(client, 'compile');
  await using model = await loadModel(pathOf(recipe), { client });
  await runHere(model, feedsOf(recipe));
  const steps = compile.mock.calls.map(([{ source }]) => source).join();
  expect(steps.match(/"target":"quantized(Conv|Depthwise)"/g)).toHaveLength(count);
  expect(steps).not.toMatch(/"target":"(dense|depthwise)/);
});

test.runIf(onCpu).for([
  // The inputs in either direction, and a layer after them. The recurrence has its own codes.
  ['lstm+dynamic-s8', 3],
  ['bert+fused+dynamic', 4],
])(
  '%s has %i layers on the integer kernel, and none on that for floats',
  async ([recipe, count]) => {
    using compile = vi.spyOn(client, 'compile');
    await using model = await loadModel(pathOf(recipe), { client });
    await runHere(model, feedsOf(recipe));
    const steps = compile.mock.calls.map(([{ source }]) => source).join();
    const target = client.kernels.quantizedConv.gainsFromNarrowWeights
      ? 'quantizedConv'
      : 'denseInt8';
    const layers = steps.match(/(?<="target":")(dense\w*|quantizedConv)/g);
    expect(layers).toEqual(Array(count).fill(target));
    expect(steps).not.toMatch(/"kind":"scan"|"cell":"lstm"(?!,"quantized":true)/);
  },
);
