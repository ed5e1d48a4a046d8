// The operators that onnxruntime keeps from before the standard had its own, or after it dropped them.

import { hostTensor } from '@tensorport/core';
import { ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { failure, random } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { expectNode, fed, runNodes } from './single-node.js';

const x = (...shape) => fed(random(shape));
const int32 = (shape, ...values) => hostTensor('int32', shape, values);
const curve = { alpha: { float: 1.5 }, beta: { float: -0.75 } };

test.each([
  ['Affine', [x(2, 3)], curve],
  ['ParametricSoftplus', [x(2, 3)], curve],
  ['ScaledTanh', [x(2, 3)], curve],
  ['Scale', [x(2, 3)], { scale: { float: 3 } }],
  ['ImageScaler', [x(2, 2, 3, 2)], { scale: { float: 3 }, bias: { floats: [1, -2] } }],
  ['Crop', [x(1, 2, 6, 7)], { border: [1, 2, 3, 1] }],
  ['Crop', [x(1, 2, 6, 7)], { border: [1, 2, 0, 0], scale: [3, 2] }],
  ['DynamicSlice', [x(3, 5), fed(ints(1)), fed(ints(-1)), ints(1)], {}],
  ['MemcpyFromHost', [x(2)], {}],
  ['MemcpyToHost', [x(2)], {}],
  ['MeanVarianceNormalization', [x(2, 3, 2, 2)], { across_channels: 1 }],
  ['MeanVarianceNormalization', [x(2, 3, 2, 2)], { normalize_variance: 0 }],
  ['com.microsoft.SampleOp', [x(2)], {}],
  ['com.microsoft.ExpandDims', [x(2, 3), fed(int32([], -2))], {}],
  ['com.microsoft.GatherND', [x(2, 3, 2), fed(int32([2, 2], 1, 2, 0, 1))], {}],
  ['com.microsoft.GridSample', [x(1, 2, 3, 4), x(1, 2, 2, 2)], { padding_mode: 'border' }],
  ['com.microsoft.Pad', [x(2, 3), hostTensor('int64', [1, 4], [0, 2, 1, 0]), random([1])], {}],
  ['com.microsoft.Range', [fed(int32([1], 2)), fed(int32([], 7))], {}],
  ['com.microsoft.Range', [int32([], 9), fed(int32([], 1)), int32([], -3)], {}],
  ['com.microsoft.Trilu', [x(3, 4), ints(1)], { upper: 0 }],
])('%s agrees with the peer (%#)', (operator, inputs, attributes) =>
  expectNode(operator, inputs, { attributes, opset: 8 }),
);

testRandomNodes({
  'com.microsoft.ConvTransposeWithDynamicPads': (draw) => ({
    inputs: [
      x(2, 2, ...draw.shape(2, 3, 5)),
      draw.tensor([2, 3, 3, 2]),
      fed(ints(...draw.shape(4, 0, 1))),
      draw.tensor([3]),
    ],
    attributes: { strides: draw.shape(2, 2, 3), output_padding: draw.shape(2, 0, 1) },
  }),
  'com.microsoft.CropAndResize': (draw) => ({
    inputs: [
      x(2, 3, ...draw.shape(2, 2, 7)),
      fed(draw.filled([3, 4], 'float32', () => draw.pick([0, 1, draw.float(-0.3, 1.3)]))),
      fed(int32([3], 1, 0, 1)),
      int32([2], ...draw.shape(2, 1, 5)),
    ],
    attributes: { mode: draw.pick(['bilinear', 'nearest']), extrapolation_value: { float: 7 } },
  }),
  'com.microsoft.Inverse'(draw) {
    const order = draw.int(1, 5);
    // The large elements lie off the diagonal, so that rows must be swapped.
    const isLarge = (at) => (Math.floor(at / order) + 1) % order === at % order;
    const entry = (at) => draw.float(-1, 1) + (isLarge(at) ? 6 : 0);
    const shape = [...draw.shape(draw.int(0, 2), 1, 3), order, order];
    return { inputs: [fed(draw.filled(shape, draw.pick(['float32', 'float64']), entry))] };
  },
  'com.microsoft.MaxpoolWithMask'(draw) {
    const space = draw.shape(draw.int(1, 3), 3, 5);
    const shape = [draw.int(1, 2), draw.pick([1, 3]), ...space];
    return {
      inputs: [x(2, 3, ...space), fed(draw.filled(shape, 'int32', () => draw.int(0, 3)))],
      attributes: {
        kernel_shape: space.map(() => draw.int(2, 3)),
        strides: space.map(() => draw.int(1, 2)),
        pads: draw.shape(2 * space.length, 0, 1),
      },
    };
  },
  'com.microsoft.UnfoldTensor': (draw) => ({
    inputs: [x(...draw.shape(3, 3, 6))],
    attributes: { dim: draw.axis(3), size: draw.int(1, 3), step: draw.int(1, 3) },
  }),
  'com.microsoft.Unique': (draw) => ({
    inputs: [fed(draw.filled([draw.int(1, 12)], 'float32', () => draw.int(-3, 3)))],
    outputs: ['float32', 'int64', 'int64'],
  }),
  'com.microsoft.WordConvEmbedding'(draw) {
    // The peer leaves the vector of an empty word unwritten.
    const [lengths, width] = [draw.shape(4, 1, 5), draw.int(1, 3)];
    const character = (at) => (at % 5 < lengths[Math.floor(at / 5)] ? draw.int(1, 6) : 0);
    const weights = [[3, 1, width, 2], [3], [7, 2]].map((shape) => draw.tensor(shape));
    return {
      inputs: [fed(draw.filled([4, 5], 'int32', character)), ...weights],
      attributes: { conv_window_size: draw.maybe(width) },
      outputs: ['float32'],
    };
  },
});

test('WordConvEmbedding gives zeros for an empty word', async () => {
  const inputs = [fed(int32([1, 2], 0, 0)), x(2, 1, 2, 2), x(2), x(3, 2)];
  const node = { inputs, outputs: ['float32'] };
  const results = await runNodes('com.microsoft.WordConvEmbedding', { node });
  expect([...results['node 0'].data]).toEqual([0, 0]);
});

test.each([
  ['Crop', [x(1, 1, 3, 3)], { border: [0, 2, 0, 2] }, 'must have 4 elements'],
  ['ImageScaler', [x(1, 3, 2, 2)], { bias: { floats: [1] } }, '[3], not [1]'],
  ['com.microsoft.Inverse', [x(2, 3)], {}, 'square'],
  ['com.microsoft.UnfoldTensor', [x(2)], { size: 3 }, 'does not fit'],
  [
    'com.microsoft.CropAndResize',
    [x(1, 1, 2, 2), x(1, 4), fed(int32([1], 1)), int32([2], 2, 2)],
    {},
    '0 to 0, but is 1',
  ],
  [
    'com.microsoft.WordConvEmbedding',
    [fed(int32([1, 2], 1, 9)), x(1, 1, 2, 2), x(1), x(3, 2)],
    {},
    '0 to 2, but is 9',
  ],
])('%s refuses what does not suit it', async (operator, inputs, attributes, text) => {
  const node = { inputs, attributes, outputs: ['float32'] };
  await expect(runNodes(operator, { node })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', text),
  );
});
