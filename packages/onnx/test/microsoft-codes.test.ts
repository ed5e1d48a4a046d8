// The operators of onnxruntime's static quantizer. Each must give the peer's codes exactly.

import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { codes, mapping, weightCodes } from './codes.js';
import { failure } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { expectNode, fed, runNodes } from './single-node.js';

const dtypeOf = (draw) => draw.pick(['uint8', 'int8']);

function binary(draw, least, most) {
  const [dtype, shape] = [dtypeOf(draw), draw.shape(3, 4, 12)];
  const other = draw.pick([shape, shape, shape.slice(1), shape.with(1, 1), []]);
  const inputs = [
    ...[fed(codes(draw, shape, dtype)), ...mapping(draw, dtype)],
    ...[fed(codes(draw, other, dtype)), ...mapping(draw, dtype)],
    ...mapping(draw, dtype, least, most),
  ];
  return { inputs };
}

function unary(draw, shape, attributes, least?, most?) {
  const dtype = dtypeOf(draw);
  const x = fed(codes(draw, shape, dtype));
  const inputs = [x, ...mapping(draw, dtype), ...mapping(draw, dtype, least, most)];
  return { inputs, attributes };
}

function windows(draw, rank) {
  const kernel = draw.shape(rank, 2, 3);
  const padding = draw.pick([{}, { pads: draw.shape(2 * rank, 0, 1) }, { auto_pad: 'SAME_UPPER' }]);
  return { kernel_shape: kernel, strides: draw.shape(rank, 1, 2), ...padding };
}

function image(draw, rank, channels, isLast) {
  const space = draw.shape(rank, 4, 7);
  return [draw.int(1, 2), ...(isLast ? [...space, channels] : [channels, ...space])];
}

function averagePool(draw) {
  const [rank, isLast] = [draw.int(1, 3), draw.flag()];
  const attributes = {
    ...windows(draw, rank),
    channels_last: isLast,
    ceil_mode: draw.flag(),
    count_include_pad: draw.flag(),
  };
  return unary(draw, image(draw, rank, 3, isLast), attributes);
}

testRandomNodes({
  'com.microsoft.QLinearAdd': (draw) => binary(draw, 0.05, 0.2),
  'com.microsoft.QLinearMul': (draw) => binary(draw, 0.1, 1),
  'com.microsoft.QLinearSigmoid': (draw) => unary(draw, [20, 30], {}, 0.004, 0.01),
  'com.microsoft.QLinearLeakyRelu': (draw) =>
    unary(draw, [20, 30], { alpha: draw.maybe({ float: 0.2 }) }),

  'com.microsoft.QLinearSoftmax': (draw) => {
    const attributes = { opset: draw.pick([11, 13]), axis: draw.maybe(draw.axis(3)) };
    const node = unary(draw, draw.shape(3, 2), attributes, 0.004, 0.005);
    const { dtype } = node.inputs[2];
    return {
      ...node,
      inputs: node.inputs.with(4, hostTensor(dtype, [], [dtype === 'int8' ? -128 : 0])),
    };
  },

  'com.microsoft.QLinearWhere': (draw) => {
    const [dtype, shape] = [dtypeOf(draw), draw.shape(3)];
    const result = mapping(draw, dtype);
    const inputs = [
      fed(draw.filled(shape.with(0, 1), 'bool', draw.flag)),
      ...[fed(codes(draw, shape, dtype)), ...draw.pick([result, mapping(draw, dtype)])],
      ...[fed(codes(draw, shape.slice(1), dtype)), ...mapping(draw, dtype)],
      ...result,
    ];
    return { inputs, outputs: [dtype] };
  },

  'com.microsoft.QLinearConcat': (draw) => {
    const [dtype, shape, axis] = [dtypeOf(draw), draw.shape(3), draw.axis(3)];
    const result = mapping(draw, dtype);
    const parts = draw.list(draw.int(1, 3), () => [
      fed(codes(draw, shape.with(axis, draw.int(1, 4)), dtype)),
      ...draw.pick([result, mapping(draw, dtype), mapping(draw, dtype).map(fed)]),
    ]);
    return { inputs: [...result, ...parts.flat()], attributes: { axis }, outputs: [dtype] };
  },

  'com.microsoft.QLinearAveragePool': averagePool,

  'com.microsoft.QLinearAveragePool with one scale, which makes ties': (draw) => {
    const node = averagePool(draw);
    return { ...node, inputs: [...node.inputs.slice(0, 3), ...node.inputs.slice(1, 3)] };
  },

  'com.microsoft.QLinearGlobalAveragePool': (draw) => {
    const isLast = draw.flag();
    return unary(draw, image(draw, draw.int(1, 3), 9, isLast), { channels_last: isLast }, 0.03);
  },

  'com.microsoft.NhwcMaxPool': (draw) => {
    const rank = draw.int(1, 3);
    const x = fed(codes(draw, image(draw, rank, 5, true), dtypeOf(draw)));
    return { inputs: [x], attributes: { ...windows(draw, rank), ceil_mode: draw.flag() } };
  },

  'com.microsoft.QLinearConv': (draw) => {
    const [dtype, rank, isLast] = [dtypeOf(draw), draw.int(1, 2), draw.flag()];
    const [group, channels] = draw.pick([
      [1, 3],
      [1, 8],
      [2, 3],
      [6, 1],
    ]);
    const attributes = { ...windows(draw, rank), group, channels_last: isLast };
    const each = draw.pick([[], [6]]);
    const inputs = [
      ...[
        fed(codes(draw, image(draw, rank, group * channels, isLast), dtype)),
        ...mapping(draw, dtype),
      ],
      weightCodes(draw, [6, channels, ...attributes.kernel_shape], 'int8'),
      draw.filled(each, 'float32', () => draw.float(0.01, 0.02)),
      draw.filled(each, 'int8', () => 0),
      ...mapping(draw, dtype, 0.2, 0.4),
      draw.maybe(draw.filled([6], 'int32', () => draw.int(-5000, 5000))),
    ];
    return { inputs, attributes };
  },

  'com.microsoft.QGemm': (draw) => {
    const [dtype, transA, transB] = [dtypeOf(draw), draw.flag(), draw.flag()];
    const ofWeights = dtype === 'int8' ? dtype : dtypeOf(draw);
    const [rows, depth, columns] = draw.shape(3, 2, 20);
    const each = draw.pick([[], [columns]]);
    const ofBias = draw.pick([[], [columns], [rows, 1], [rows, columns]]);
    const result = draw.pick([[], mapping(draw, dtype, 0.2, 0.4)]);
    const inputs = [
      ...[fed(codes(draw, transA ? [depth, rows] : [rows, depth], dtype)), ...mapping(draw, dtype)],
      weightCodes(draw, transB ? [columns, depth] : [depth, columns], ofWeights),
      draw.filled(each, 'float32', () => draw.float(0.01, 0.02)),
      weightCodes(draw, each, ofWeights),
      draw.maybe(draw.filled(ofBias, 'int32', () => draw.int(-5000, 5000))),
      ...result,
    ];
    const attributes = { transA, transB, alpha: draw.maybe({ float: 0.7 }) };
    return {
      inputs,
      attributes,
      outputs: [result.length > 0 ? dtype : 'float32'],
      relative: 0,
      absolute: 0,
    };
  },

  'com.microsoft.MatMulInteger16': (draw) => {
    const [rows, depth, columns] = draw.shape(3, 1, 20);
    const wide = (shape) => draw.filled(shape, 'int16', () => draw.int(-32768, 32767));
    const b = draw.pick([wide([depth, columns]), fed(wide([2, depth, columns]))]);
    return { inputs: [fed(wide([2, rows, depth])), b], outputs: ['int32'] };
  },
});

const draw = drawsFor('codes');

test('QLinearAveragePool of one window settles ties as the global pool does', () => {
  const x = fed(codes(draw, [2, 40, 2, 2], 'uint8'));
  const both = [hostTensor('float32', [], [0.3]), hostTensor('uint8', [], [7])];
  const attributes = { kernel_shape: [2, 2] };
  return expectNode('com.microsoft.QLinearAveragePool', [x, ...both, ...both], { attributes });
});

test('QLinearAveragePool with count_include_pad counts what hangs over the end', () => {
  const attributes = {
    kernel_shape: [3],
    strides: [2],
    pads: [1, 0],
    ceil_mode: 1,
    count_include_pad: 1,
  };
  const { inputs } = unary(draw, [1, 4, 5], attributes);
  return expectNode('com.microsoft.QLinearAveragePool', inputs, { attributes });
});

test('QLinearSoftmax gives a certain class the greatest code', async () => {
  const x = fed(hostTensor('int8', [1, 2], [127, -128]));
  const [one, step] = [1, 1 / 256].map((scale) => hostTensor('float32', [], [scale]));
  const inputs = [x, one, undefined, step, hostTensor('int8', [], [-128])];
  const results = await runNodes('com.microsoft.QLinearSoftmax', {
    y: { inputs, attributes: { opset: 13 } },
  });
  expect([...results['y 0'].data]).toEqual([127, -128]);
});

const [x, scale, zero] = [fed(codes(draw, [2], 'uint8')), ...mapping(draw, 'uint8')];

test.for([
  ['QLinearAdd', [x, scale, zero, x, scale, zero], 'lacks one of its scales'],
  ['QLinearMul', [x, scale, zero, codes(draw, [2], 'int8'), scale], 'mixes'],
  ['QLinearSigmoid', [x, draw.tensor([2]), zero, scale], 'one number'],
  ['QLinearConcat', [scale, zero, x, scale, zero, x], 'a scale and a zero point'],
  ['NhwcMaxPool', [x], 'spatial axes'],
])('%s refuses inputs that do not fit', async ([name, inputs, words]) => {
  const run = runNodes(`com.microsoft.${name}`, { y: { inputs, outputs: ['uint8'] } });
  await expect(run).rejects.toMatchObject(failure('BAD_FILE', words));
});
