import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { usePadding } from './peer.js';
import { expectNode, expectNodes, fed, runNodes } from './single-node.js';

const draw = drawsFor('weights');
const halves = (shape, make) => fed(draw.filled(shape, 'float16', make));
const floats = (shape, ...elements) => hostTensor('float32', shape, elements);
const bytes = (shape, ...elements) => hostTensor('uint8', shape, elements);
const outputs = ['float32'];

test.for(['SkipLayerNormalization', 'SkipSimplifiedLayerNormalization'])(
  '%s of float16 normalizes the exact sum',
  (name) => {
    const summing = (x, skip) => ({
      inputs: [halves([1, 1, 4], x), halves([1, 4], () => skip), draw.tensor([4], 'float16')],
      outputs: ['float16', 'float32', 'float32', 'float16'],
    });
    const nodes = {
      overflow: summing((at) => 60_000 - at * 9000, 50_000),
      rounding: summing((at) => at / 4, 2048),
    };
    return expectNodes(`com.microsoft.${name}`, nodes, { relative: 2e-3 });
  },
);

test('EmbedLayerNormalization with no segment_ids takes the first segment', () => {
  const ids = fed(draw.filled([2, 3], 'int32', (at) => at));
  const weights = [[6, 4], [3, 4], [2, 4], [4], [4]].map((shape) => draw.tensor(shape));
  const places = fed(hostTensor('int32', [1, 3], [2, 0, 1]));
  const inputs = [ids, undefined, ...weights, undefined, places];
  return expectNode('com.microsoft.EmbedLayerNormalization', inputs, {
    outputs: ['float32', 'int32'],
  });
});

test('FusedMatMul of float16 scales its product before it rounds it', () => {
  const inputs = draw.list(2, () => halves([2, 2], () => 300));
  const attributes = { alpha: { float: 0.125 } };
  return expectNode('com.microsoft.FusedMatMul', inputs, { attributes });
});

test('QuantizeLinear of float16 divides in float32', () => {
  const inputs = [
    halves([400], (at) => at * 0.37),
    hostTensor('float16', [], [0.61]),
    bytes([], 2),
  ];
  return expectNode('com.microsoft.QuantizeLinear', inputs, { outputs: ['uint8'] });
});

test('QuantizeLinear gives NaN the least code', () => {
  const x = fed(floats([3], Number.NaN, Infinity, 1));
  const quantizing = (dtype) => ({
    inputs: [x, floats([], 0.5), hostTensor(dtype, [], [3])],
    outputs: [dtype],
  });
  const nodes = ['int8', 'uint8', 'int16'].map((dtype) => [dtype, quantizing(dtype)]);
  return expectNodes('com.microsoft.QuantizeLinear', Object.fromEntries(nodes));
});

test('the scales of MatMulIntegerToFloat broadcast against the product, in either order', () => {
  const scaled = (...shapes) => ({
    inputs: [
      ...[fed(draw.tensor([3, 3], 'uint8')), draw.tensor([3, 3], 'uint8')],
      ...shapes.map((shape) => draw.tensor(shape)),
    ],
    outputs,
  });
  return expectNodes('com.microsoft.MatMulIntegerToFloat', {
    'columns first': scaled([3], []),
    'rows first': scaled([3, 1], [3]),
    'rows last': scaled([3], [3, 1]),
  });
});

test.for([undefined, 'high'])(
  'GatherBlockQuantized agrees with the peer, padding %s',
  (padding) => {
    usePadding(padding);
    const indices = fed(hostTensor('int64', [5], [2, -3, 3, -4, 2 ** 32]));
    const gathering = (dtype, scales, attributes) => ({
      inputs: [draw.filled([3, 20], dtype, (at) => at % 7), indices, draw.tensor(scales)],
      attributes,
      outputs,
    });
    return expectNodes('com.microsoft.GatherBlockQuantized', {
      'a last block that is short': gathering('uint8', [3, 3], { block_size: 16 }),
      'along the blocks': gathering('int4', [3, 2], { block_size: 16, gather_axis: -1 }),
      'one scale for all': gathering('float8e4m3fn', [1, 1], { block_size: 0 }),
      'scales that rows share': gathering('float4e2m1', [1, 2], { block_size: 16 }),
    });
  },
);

// The peer departs from its own definitions in the rest, so arithmetic gives the values.

test.for([
  [2, bytes([1], 0b1001)],
  [4, bytes([1], 0x21)],
  [8, bytes([2], 1, 2)],
])('g_idx picks a packed zero point of %i bits with each scale', async ([bits, zeros]) => {
  const x = fed(draw.filled([1, 20], 'float32', () => 1));
  const groups = draw.filled([20], 'int32', (at) => Number(at < 7));
  const inputs = [x, draw.filled([1, 2, 2 * bits], 'uint8', () => 0), floats([2], 1, 100)];
  const attributes = { K: 20, N: 1, bits, block_size: 16, weight_prepacked: 0 };
  const node = { inputs: [...inputs, zeros, groups], attributes };
  const results = await runNodes('com.microsoft.MatMulNBits', { node });
  expect([...results['node 0'].data]).toEqual([13 * -1 + 7 * -2 * 100]);
});

test('MatMulIntegerToFloat adds its bias after every scale', async () => {
  const codes = [fed(bytes([2, 1], 1, 2)), bytes([1, 1], 3)];
  const inputs = [...codes, floats([2, 1], 10, 100), floats([], 2), undefined, undefined];
  const node = { inputs: [...inputs, floats([1], 5)], outputs };
  const results = await runNodes('com.microsoft.MatMulIntegerToFloat', { node });
  expect([...results['node 0'].data]).toEqual([65, 1205]);
});

test('FusedMatMul transposes a matrix that multiplies a vector', async () => {
  const inputs = [fed(floats([1, 2, 2], 1, 2, 3, 4)), floats([2], 1, 10)];
  const node = { inputs, attributes: { transA: 1 } };
  const results = await runNodes('com.microsoft.FusedMatMul', { node });
  expect([...results['node 0'].data]).toEqual([31, 42]);
});
