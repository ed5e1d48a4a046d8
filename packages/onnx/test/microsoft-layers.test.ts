// Layers as onnxruntime's dynamic quantizer, its quantizers of weights and its optimizer write them.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { codes, mapping, weightCodes } from './codes.js';
import { expectClose, failure, load } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { expectNodes, fed, runNodes } from './single-node.js';

const scales = (draw, shape) => draw.filled(shape, 'float32', () => draw.float(0.002, 0.01));

function lstm(draw, batch, isUsual = false) {
  const direction = draw.pick(['forward', 'reverse', 'bidirectional']);
  const [ways, steps] = [direction === 'bidirectional' ? 2 : 1, draw.int(2, 4)];
  const [size, hidden, dtype] = [
    draw.int(2, 9),
    draw.int(2, isUsual ? 21 : 5),
    draw.pick(['int8', 'uint8']),
  ];
  const each = draw.pick([[ways], [ways, 4 * hidden]]);
  const zero = dtype === 'int8' ? 0 : draw.pick([128, 120]);
  const parameters = () => [scales(draw, each), draw.filled(each, dtype, () => zero)];
  const inputs = [
    fed(draw.tensor([steps, batch, size])),
    ...[size, hidden].map((depth) => weightCodes(draw, [ways, depth, 4 * hidden], dtype)),
    draw.maybe(draw.tensor([ways, 8 * hidden])),
    batch === 1 ? draw.maybe(fed(hostTensor('int32', [1], [draw.int(1, steps)]))) : undefined,
    ...draw.list(2, () => draw.maybe(fed(draw.tensor([ways, batch, hidden])))),
    isUsual ? undefined : draw.maybe(draw.tensor([ways, 3 * hidden])),
    ...parameters(),
    ...parameters(),
  ];
  const attributes = { direction, hidden_size: hidden, input_forget: isUsual ? 0 : draw.flag() };
  return { inputs, attributes, outputs: Array(3).fill('float32') };
}

testRandomNodes({
  'com.microsoft.DynamicQuantizeLSTM': (draw) => lstm(draw, 1),
  'com.microsoft.DynamicQuantizeLSTM of a batch': (draw) => lstm(draw, 3),
  'com.microsoft.DynamicQuantizeLSTM of the usual cell': (draw) => lstm(draw, draw.int(1, 3), true),

  'com.microsoft.QAttention': (draw) => {
    const [batch, length, heads, size] = draw.shape(4, 2, 4);
    const [width, dtype] = [3 * heads * size, draw.pick(['int8', 'uint8'])];
    const each = draw.pick([[], [width]]);
    const [scale, zero] = mapping(draw, 'uint8', 0.005, 0.01).map(fed);
    const past = draw.maybe(fed(draw.tensor([2, batch, heads, 3, size])));
    const ends = draw.filled([batch], 'int32', () => draw.int(1, length));
    const flags = draw.filled([batch, length + (past ? 3 : 0)], 'int32', draw.flag);
    const inputs = [
      fed(codes(draw, [batch, length, 5], 'uint8')),
      weightCodes(draw, [5, width], dtype),
      draw.tensor([width]),
      scale,
      scales(draw, each),
      draw.maybe(fed(draw.pick([ends, flags]))),
      draw.maybe(zero),
      draw.maybe(weightCodes(draw, each, dtype)),
      past,
    ];
    const attributes = { num_heads: heads, unidirectional: draw.flag() };
    return { inputs, attributes, outputs: Array(past ? 2 : 1).fill('float32'), absolute: 2e-3 };
  },

  'com.microsoft.QEmbedLayerNormalization': (draw) => {
    const [dtype, hasSegments] = [draw.pick(['int8', 'uint8']), draw.flag()];
    const ids = (count) => fed(draw.filled([2, 3], 'int32', () => draw.int(0, count - 1)));
    const weights = [[9, 6], [4, 6], [2, 6], [6], [6]].map((shape, at) =>
      at === 2 && !hasSegments ? [] : [codes(draw, shape, dtype), ...mapping(draw, dtype)],
    );
    const all = (part) => weights.map((weight) => weight[part]);
    const inputs = [
      ids(9),
      hasSegments ? ids(2) : undefined,
      ...all(0),
      draw.maybe(ids(2)),
      ...all(1),
      ...all(2),
    ];
    return { inputs, outputs: ['float32', 'int32'] };
  },

  'com.microsoft.MatMulBnb4': (draw) => {
    const [K, N, size] = [draw.int(1, 70), draw.int(1, 9), draw.pick([16, 32, 64])];
    const inputs = [
      fed(draw.tensor([...draw.shape(draw.int(1, 2)), K])),
      codes(draw, [Math.ceil((K * N) / 2)], 'uint8'),
      draw.tensor([Math.ceil((K * N) / size)]),
    ];
    return { inputs, attributes: { K, N, block_size: size, quant_type: draw.flag() } };
  },

  'com.microsoft.TransposeMatMul': (draw) => ({
    inputs: draw.list(2, () => fed(draw.tensor([2, 4, 4]))),
    attributes: { transA: draw.flag(), transB: draw.flag(), alpha: { float: 0.5 } },
  }),
});

const draw = drawsFor('layers');
const each = (entries, make) =>
  Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, make(key, value)]));

test('FusedConv adds Z before each activation', () => {
  const settings = {
    Relu: [],
    Tanh: [],
    Sigmoid: [],
    LeakyRelu: [0.3],
    Clip: [-1, 2],
    HardSigmoid: [0.3, 0.4],
    HardSwish: [],
    none: [],
  };
  const nodes = each(settings, (name, floats) => ({
    inputs: [
      fed(draw.tensor([2, 4, 5, 5])),
      draw.tensor([6, 2, 3, 3]),
      draw.maybe(draw.tensor([6])),
      draw.maybe(fed(draw.tensor([2, 6, 5, 5]))),
    ],
    attributes: {
      group: 2,
      pads: [1, 1, 1, 1],
      activation: name === 'none' ? undefined : name,
      activation_params: floats.length > 0 ? { floats } : undefined,
    },
  }));
  return expectNodes('com.microsoft.FusedConv', nodes);
});

test('NhwcFusedConv has its channels last, and its weights as Conv has', async () => {
  const inputs = [
    fed(hostTensor('float32', [1, 1, 2, 2], [1, 2, 3, 4])),
    hostTensor('float32', [2, 2, 1, 1], [1, 10, -1, 0]),
    undefined,
    hostTensor('float32', [1, 1, 2, 2], [0, 2, 100, 0]),
  ];
  const results = await runNodes('com.microsoft.NhwcFusedConv', {
    y: { inputs, attributes: { activation: 'Relu' } },
  });
  expect([...results['y 0'].data]).toEqual([21, 1, 143, 0]);
});

test('FusedGemm applies each activation', () => {
  const [alpha, beta, gamma] = [0.7, 0.4, 1.3].map((float) => ({ float }));
  const settings = {
    ...Object.fromEntries(
      ['Relu', 'Sigmoid', 'Softplus', 'Softsign', 'Tanh'].map((name) => [name, {}]),
    ),
    ...Object.fromEntries(
      ['Celu', 'Elu', 'LeakyRelu', 'ThresholdedRelu'].map((name) => [
        name,
        { activation_alpha: alpha },
      ]),
    ),
    ...Object.fromEntries(
      ['HardSigmoid', 'ParametricSoftplus', 'ScaledTanh'].map((name) => [
        name,
        { activation_alpha: alpha, activation_beta: beta },
      ]),
    ),
    Selu: { activation_alpha: alpha, activation_gamma: gamma },
  };
  const nodes = each(settings, (activation, attributes) => ({
    inputs: [fed(draw.tensor([3, 4])), draw.tensor([5, 4]), draw.tensor([5])],
    attributes: { activation, ...attributes, transB: 1, alpha: gamma, beta: alpha },
  }));
  return expectNodes('com.microsoft.FusedGemm', nodes);
});

test('a model in the NCHWc layout is refused with the cure', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', [1, 8, 2, 2]);
  graph.output(graph.apply('com.microsoft.nchwc.ReorderInput', [x]), 'float32');
  await expect(load(graph)).rejects.toMatchObject(
    failure('UNSUPPORTED', 'nchwc.ReorderInput', '"all"', '"extended"'),
  );
});

test('MatMulNBits with empty weights gives its bias', async () => {
  const inputs = [
    fed(draw.tensor([2, 32])),
    codes(draw, [3, 0, 8], 'uint8'),
    draw.tensor([0]),
    undefined,
    undefined,
    draw.tensor([3]),
  ];
  const attributes = { K: 32, N: 3, block_size: 16, weight_prepacked: 0, accuracy_level: 0 };
  const results = await runNodes('com.microsoft.MatMulNBits', { y: { inputs, attributes } });
  expect([...results['y 0'].data]).toEqual([...inputs[5].data, ...inputs[5].data]);
});

test('MatMulBnb4 without transB multiplies by the weights as they are stored', async () => {
  const inputs = [
    fed(hostTensor('float32', [1, 2], [1, 10])),
    hostTensor('uint8', [3], [0x35, 0x7b, 0x03]),
    hostTensor('float32', [1], [4]),
  ];
  const attributes = { N: 2, K: 3, block_size: 16, quant_type: 0, transB: 0 };
  const results = await runNodes('com.microsoft.MatMulBnb4', { y: { inputs, attributes } });
  expect([...results['y 0'].data]).toEqual([-36, 2, 41]);
});

// The peer runs it only on AVX-512.
test.for([
  [0, 32],
  [1, 32],
  [2, 64],
])('MatMulFpQ4 reads blocks of type %i', async ([type, size]) => {
  const [depth, columns] = [70, 3];
  const blocks = draw.list(columns * Math.ceil(depth / size), () => ({
    scale: Math.fround(draw.float(-1, 1)),
    zero: type === 1 ? draw.int(0, 15) : 8,
    codes: draw.list(size, () => draw.int(0, 15)),
  }));
  const blob = blocks.flatMap(({ scale, zero, codes }) => [
    ...new Uint8Array(Float32Array.of(scale).buffer),
    ...(type === 1 ? [zero] : []),
    ...codes.flatMap((code, at) => (at % 32 < 16 ? [code + 16 * codes[at + 16]] : [])),
  ]);
  const weights = blocks.flatMap(({ scale, zero, codes }) =>
    codes.map((code) => (code - zero) * scale),
  );
  const x = draw.tensor([1, depth]);
  const sumOf = (column) =>
    x.data.reduce(
      (sum, value, at) => sum + value * weights[(column * weights.length) / columns + at],
      0,
    );
  const inputs = [fed(x), hostTensor('uint8', [blob.length], blob), ints(depth, columns)];
  const results = await runNodes('com.microsoft.MatMulFpQ4', {
    y: { inputs, attributes: { blk_quant_type: type } },
  });
  expectClose(results, { 'y 0': draw.filled([1, columns], 'float32', sumOf) });
});
