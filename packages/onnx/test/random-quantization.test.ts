import { hostTensor } from '@tensorport/core';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { codes } from './codes.js';
import { failure, load, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const scales = (draw, shape, least = 0.01, most = 0.1) =>
  draw.filled(shape, 'float32', () => draw.float(least, most));

/** A shape, and that of its scales: one for all, for each place on an axis, or for each block. */
function granularity(draw) {
  const shape = draw.shape(draw.int(2, 4), 2);
  const axis = draw.axis(shape.length);
  const size = draw.int(2, 4);
  const [each, attributes] = draw.pick([
    [[], {}],
    [[shape.at(axis)], { axis }],
    [shape.with(axis, Math.ceil(shape.at(axis) / size)), { axis, block_size: size }],
  ]);
  return { shape, each, attributes, dtype: draw.pick(['int8', 'uint8', 'int16', 'uint16']) };
}

function matrices(draw) {
  const [depth, columns, batch] = [draw.pick([3, 40, 1500]), draw.int(1, 6), draw.int(1, 3)];
  const a = codes(draw, [batch, draw.int(1, 6), depth], 'uint8');
  const b = codes(draw, [...draw.pick([[], [batch]]), depth, columns], 'uint8');
  return { a, b, depth, each: b.shape.length === 2 ? draw.pick([[], [columns]]) : [] };
}

function convolution(draw, mostChannels = 3) {
  const [rank, group] = [draw.int(1, 2), draw.int(1, 3)];
  const [channels, filters] = [draw.int(mostChannels - 2, mostChannels), group * draw.int(1, 3)];
  return {
    x: codes(draw, [draw.int(1, 2), group * channels, ...draw.shape(rank, 5, 9)], 'uint8'),
    weights: codes(draw, [filters, channels, ...draw.shape(rank, 1, 3)], 'uint8'),
    filters,
    attributes: {
      group,
      strides: draw.shape(rank, 1, 2),
      dilations: draw.shape(rank, 1, 2),
      pads: draw.shape(2 * rank, 0, 2),
    },
  };
}

const CASTABLE = ['float32', 'float64', 'int8', 'int16', 'int32', 'int64', 'bool'];

/** The sizes of weights in blocks, with their scales and packed zero points. */
function blocked(draw, bits = draw.pick([2, 4, 8])) {
  const [size, blocks, rows] = [draw.pick([16, 32]), draw.int(1, 3), draw.int(9, 14)];
  const zeros = codes(draw, [rows, Math.ceil((blocks * bits) / 8)], 'uint8');
  return { bits, size, blocks, rows, zeros, scale: scales(draw, [rows, blocks]) };
}

function matMulNBits(draw, { bits, size, blocks, rows, scale }, ...rest) {
  const K = blocks * size - (rest[1] ? 0 : draw.pick([0, 3]));
  const packed = codes(draw, [rows, blocks, (size * bits) / 8], 'uint8');
  return {
    inputs: [fed(draw.tensor([...draw.shape(2), K])), packed, scale, ...rest],
    attributes: { K, N: rows, bits, block_size: size },
    absolute: 1e-3,
  };
}

testRandomNodes({
  Cast(draw) {
    const dtype = draw.pick(CASTABLE);
    const inputs = [fed(draw.tensor(draw.shape(), draw.pick(CASTABLE)))];
    return { inputs, attributes: { to: typeCode(dtype) }, outputs: [dtype] };
  },
  CastLike(draw) {
    const [x, model] = draw.list(2, () => draw.tensor(draw.shape(), draw.pick(CASTABLE)));
    return { inputs: [fed(x), model], outputs: [model.dtype] };
  },
  BitCast(draw) {
    const [from, to] = draw.pick([
      ['float32', 'int32'],
      ['int8', 'uint8'],
      ['float64', 'uint64'],
    ]);
    const inputs = [fed(draw.tensor(draw.shape(), from))];
    return { inputs, attributes: { to: typeCode(to) }, outputs: [to], opset: 26 };
  },
  QuantizeLinear(draw) {
    const { shape, each, attributes, dtype } = granularity(draw);
    const inputs = [fed(draw.tensor(shape)), scales(draw, each), codes(draw, each, dtype)];
    return { inputs, attributes, outputs: [dtype] };
  },
  'QuantizeLinear at ties'(draw) {
    const scale = draw.pick([3, 7, 11]);
    const x = draw.filled([200], 'float32', (at) => (at + 0.5) * scale);
    const inputs = [fed(x), hostTensor('float32', [], [scale])];
    return { inputs, outputs: ['uint8'], opset: draw.pick([10, 13, 19]) };
  },
  DequantizeLinear(draw) {
    const { shape, each, attributes, dtype } = granularity(draw);
    const zero = draw.maybe(codes(draw, each, dtype));
    const inputs = [fed(codes(draw, shape, dtype)), scales(draw, each), zero];
    return { inputs, attributes, outputs: ['float32'] };
  },
  'com.microsoft.QuantizeLinear': (draw) => ({
    inputs: [fed(draw.tensor(draw.shape())), scales(draw, []), codes(draw, [], 'int8')],
    outputs: ['int8'],
  }),
  'com.microsoft.DequantizeLinear': (draw) => ({
    inputs: [fed(codes(draw, draw.shape(), 'int8')), scales(draw, []), codes(draw, [], 'int8')],
    outputs: ['float32'],
  }),
  DynamicQuantizeLinear: (draw) => ({
    inputs: [fed(draw.tensor(draw.shape()))],
    outputs: ['uint8', 'float32', 'uint8'],
    absolute: 0,
    relative: 0,
  }),
  MatMulInteger(draw) {
    const { a, b, each } = matrices(draw);
    const zeros = [fed(codes(draw, [], 'uint8')), draw.maybe(codes(draw, each, 'uint8'))];
    return { inputs: [fed(a), draw.pick([b, fed(b)]), ...zeros], outputs: ['int32'] };
  },
  QLinearMatMul(draw) {
    const { a, b, each, depth } = matrices(draw);
    const pair = (shape, ...range) => [scales(draw, shape, ...range), codes(draw, shape, 'uint8')];
    return { inputs: [fed(a), ...pair([]), b, ...pair(each), ...pair([], depth / 8, depth / 4)] };
  },
  ConvInteger(draw) {
    const { x, weights, attributes } = convolution(draw, draw.pick([3, 260]));
    const zeros = [fed(codes(draw, [], 'uint8')), draw.maybe(codes(draw, [], 'uint8'))];
    return { inputs: [fed(x), weights, ...zeros], attributes, outputs: ['int32'] };
  },
  QLinearConv(draw) {
    const { x, weights, filters, attributes } = convolution(draw);
    const zero = () => codes(draw, [], 'uint8');
    const left = [fed(x), scales(draw, []), zero()];
    const right = [weights, scales(draw, draw.pick([[], [filters]])), zero()];
    const bias = draw.maybe(draw.tensor([filters], 'int32'));
    return { inputs: [...left, ...right, scales(draw, [], 1, 2), zero(), bias], attributes };
  },
  'com.microsoft.MatMulNBits'(draw) {
    const form = blocked(draw);
    const bias = draw.maybe(draw.tensor([form.rows]));
    return matMulNBits(draw, form, draw.maybe(form.zeros), undefined, bias);
  },
  'com.microsoft.MatMulNBits with real zero points'(draw) {
    const form = blocked(draw, 4);
    return matMulNBits(draw, form, scales(draw, form.scale.shape, 6, 9));
  },
  'com.microsoft.MatMulNBits with g_idx'(draw) {
    const form = blocked(draw, 4);
    const groups = draw.filled([form.blocks * form.size], 'int32', () =>
      draw.int(0, form.blocks - 1),
    );
    // The peer passes over packed zero points here, so microsoft-weights.test.ts has those.
    return matMulNBits(draw, form, draw.maybe(scales(draw, form.scale.shape, 6, 9)), groups);
  },
  'com.microsoft.GatherBlockQuantized'(draw) {
    const { bits, size, blocks, rows, zeros, scale } = blocked(draw, draw.pick([4, 8]));
    const data = codes(draw, [rows, (blocks * size * bits) / 8], 'uint8');
    const indices = draw.filled(draw.shape(2), 'int64', () => draw.int(-rows, rows - 1));
    return {
      inputs: [data, fed(indices), scale, draw.maybe(zeros)],
      attributes: { bits, block_size: size },
      outputs: ['float32'],
    };
  },
  'com.microsoft.GatherBlockQuantized of int4'(draw) {
    const nibbles = (shape) => draw.filled(shape, 'int4', () => draw.int(-8, 7));
    const [gather_axis, quantize_axis] = [draw.int(0, 1), draw.int(0, 1)];
    const each = [20, 20].with(quantize_axis, 2);
    const indices = draw.filled(draw.shape(2), 'int32', () => draw.int(0, 19));
    return {
      inputs: [nibbles([20, 20]), fed(indices), scales(draw, each), draw.maybe(nibbles(each))],
      attributes: { gather_axis, quantize_axis, block_size: 16 },
      outputs: ['float32'],
    };
  },
  'com.microsoft.MatMulIntegerToFloat'(draw) {
    const { a, b, each } = matrices(draw);
    const factors = [scales(draw, []), scales(draw, each)];
    const zeros = [codes(draw, [], 'uint8'), codes(draw, each, 'uint8')];
    const bias = draw.maybe(draw.tensor(b.shape.slice(-1)));
    return { inputs: [fed(a), b, ...factors, ...zeros, bias], outputs: ['float32'] };
  },
  'com.microsoft.DynamicQuantizeMatMul'(draw) {
    const { a, b, each } = matrices(draw);
    return {
      inputs: [fed(draw.tensor(a.shape)), b, scales(draw, each), codes(draw, each, 'uint8')],
    };
  },
});

async function runNode(operator, x, others, dtype, attributes?) {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.input('x', x.dtype, x.shape), ...others], ['y'], attributes);
  graph.output('y', dtype);
  await using model = await load(graph, 25);
  return [...(await runHere(model, { x })).y.data];
}

test.for([256, 259])('a grouped convolution of %i terms is exact at its largest', async (K) => {
  const x = hostTensor('uint8', [1, 2, K], Array(2 * K).fill(0));
  const weights = hostTensor('int8', [2, 1, K], Array(2 * K).fill(-128));
  const zeros = [hostTensor('uint8', [], [255]), hostTensor('int8', [2], [127, -125])];
  const sums = await runNode('ConvInteger', x, [weights, ...zeros], 'int32', { group: 2 });
  expect(sums).toEqual([K * 255 * 255, K * 255 * 3]);
});

test.for([1024, 1025, 20_001])(
  'an integer product of depth %i is exact at its largest',
  async (K) => {
    const a = hostTensor('uint8', [1, K], Array(K).fill(0).with(0, 1));
    const b = hostTensor('int8', [K, 1], Array(K).fill(-128).with(0, -127));
    const zeros = [hostTensor('uint8', [], [255]), hostTensor('int8', [], [127])];
    const sum = (K - 1) * 255 * 255 + 254 * 254;
    expect(await runNode('MatMulInteger', a, [b, ...zeros], 'int32')).toEqual([sum]);
  },
);

test.for([
  ['up', 1, [0, 0, 127, 128, 128, 254, 255]],
  ['down', 1, [0, 0, 127, 127, 127, 254, 255]],
  ['nearest', 0, [255, 0, 127, 127, 128, 255, 255]],
])('a cast to float8e8m0 rounds %s with saturate %i', async ([round_mode, saturate, expected]) => {
  const attributes = { to: typeCode('float8e8m0'), round_mode, saturate };
  for (const dtype of ['float32', 'float64']) {
    const x = hostTensor(dtype, [7], [0, 2 ** -127, 1, 1.25, 1.5, Infinity, Number.NaN]);
    expect(await runNode('Cast', x, [], 'float8e8m0', attributes)).toEqual(expected);
  }
});

test('scales that do not suit their axis are an error that gives both shapes', async () => {
  const x = hostTensor('int8', [2, 3], [1, 2, 3, 4, 5, 6]);
  const scale = hostTensor('float32', [2], [1, 2]);
  await expect(runNode('DequantizeLinear', x, [scale], 'float32')).rejects.toMatchObject({
    message: failure('', '(DequantizeLinear)', '[3], not [2]').message,
  });
});
