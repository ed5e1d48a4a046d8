// Weights of 16 bits or fewer give the peer's values, and take no more room on a device than in their file.

import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { codes } from './codes.js';
import { testOn } from './every-client.js';
import {
  bytesInUse,
  expectAgreement,
  expectClose,
  onCpu,
  openPeer,
  random,
  runHere,
} from './peer.js';

const [DEPTH, COLUMNS, BLOCK] = [480, 512, 32];
const BLOCKS = DEPTH / BLOCK;
/** Room for the machine code in a saved model. */
const CODE_BYTES = 2 ** 17;
const SIZES = { K: DEPTH, N: COLUMNS };

const scales = (draw, shape) => draw.filled(shape, 'float32', () => draw.float(0.001, 0.01));
const widened = (graph, x) => graph.apply('Cast', [x], { to: typeCode('float32') });

const nBits =
  (bits, attributes = {}) =>
  (graph, x, draw) =>
    graph.apply(
      'com.microsoft.MatMulNBits',
      [
        x,
        codes(draw, [COLUMNS, BLOCKS, (BLOCK * bits) / 8], 'uint8'),
        scales(draw, [COLUMNS * BLOCKS]),
      ],
      { ...SIZES, bits, block_size: BLOCK, ...attributes },
    );

const bnb4 = (size) => (graph, x, draw) =>
  graph.apply(
    'com.microsoft.MatMulBnb4',
    [x, codes(draw, [(DEPTH * COLUMNS) / 2], 'uint8'), scales(draw, [(DEPTH * COLUMNS) / size])],
    { ...SIZES, block_size: size, quant_type: 1 },
  );

const dequantized = (dtype, axis, hasZeros) => (graph, x, draw) => {
  const shape = axis === 0 ? [DEPTH, COLUMNS] : [COLUMNS, DEPTH];
  const each = shape.with(axis, Math.ceil(DEPTH / 64));
  const weights = graph.apply(
    'DequantizeLinear',
    [
      codes(draw, shape, dtype),
      scales(draw, each),
      hasZeros ? codes(draw, each, dtype) : undefined,
    ],
    { axis, block_size: 64 },
  );
  return graph.apply('Gemm', [x, weights], { transB: axis });
};

const halves = (dtype) => (graph, x) =>
  graph.apply('MatMul', [x, widened(graph, random([DEPTH, COLUMNS], dtype))]);

/** The bits of each weight, and what adds the layer. */
const LAYERS = {
  'MatMulNBits of 2 bits': [2, nBits(2)],
  'MatMulNBits of 4 bits': [4, nBits(4)],
  'MatMulNBits of 8 bits': [8, nBits(8)],
  MatMulBnb4: [4, bnb4(32)],
  'MatMulBnb4 whose blocks span columns': [4, bnb4(64)],
  'DequantizeLinear of int4': [4, dequantized('int4', 0, false)],
  'DequantizeLinear of int4 with zero points': [4, dequantized('int4', 1, true)],
  'DequantizeLinear of uint4': [4, dequantized('uint4', 0, false)],
  'DequantizeLinear of int8 with zero points': [8, dequantized('int8', 0, true)],
  'Cast of float16': [16, halves('float16')],
  'Cast of bfloat16': [16, halves('bfloat16')],
};

for (const [name, [bits, addLayer]] of Object.entries(LAYERS)) {
  testOn(['pjrt', 'iree'], `the weights of ${name} stay packed`, async (client) => {
    const graph = new GraphBuilder();
    const y = addLayer(graph, graph.input('x', 'float32', [3, DEPTH]), drawsFor(name));
    graph.output(y, 'float32');
    const [bytes, feeds] = [graph.toModel(21), { x: random([3, DEPTH]) }];
    // Scales and zero points take under 2 bits for each weight.
    const most = (DEPTH * COLUMNS * (bits + 2)) / 8;

    const before = bytesInUse(client);
    await using model = await loadModel(bytes, { client });
    await using peer = await openPeer(bytes);
    const expected = await peer.run(feeds);
    expectClose(await runHere(model, feeds), expected, { absolute: 1e-4 });
    expect(bytesInUse(client) - before).toBeLessThan(most);
    if (onCpu) return;

    const folder = await mkdtemp(join(tmpdir(), 'tensorport-packed-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, 'model.tpm');
    await model.save(path, { shapes: [{ x: [3, DEPTH] }] });
    expect((await stat(path)).size).toBeLessThan(most + CODE_BYTES);
    await using saved = await loadModel(path, { client });
    expectClose(await runHere(saved, feeds), expected, { absolute: 1e-4 });
  });
}

test('MatMulNBits at accuracy_level 4 rounds its input as the peer does', async ({ skip }) => {
  skip(!onCpu, 'a client that compiles rounds nothing');
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['rows', DEPTH]);
  graph.output(nBits(4, { accuracy_level: 4 })(graph, x, drawsFor('rounding')), 'float32');
  const calls = [1, 19].map((rows) => ({ x: random([rows, DEPTH]) }));
  await expectAgreement(graph, calls, { absolute: 2e-4 });
});

test('layers of a float16 model agree with the peer', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float16', [3, DEPTH]);
  const bytes = codes(drawsFor('halves'), [COLUMNS, BLOCKS, BLOCK / 2], 'uint8');
  const inputs = [x, bytes, random([COLUMNS * BLOCKS], 'float16')];
  const attributes = { ...SIZES, bits: 4, block_size: BLOCK };
  graph.output(graph.apply('com.microsoft.MatMulNBits', inputs, attributes), 'float16');
  graph.output(graph.apply('Gemm', [x, random([64, DEPTH], 'float16')], { transB: 1 }), 'float16');
  const feeds = { x: random([3, DEPTH], 'float16', 2) };
  await expectAgreement(graph, [feeds], { absolute: 0.1, relative: 2e-3 });
});
