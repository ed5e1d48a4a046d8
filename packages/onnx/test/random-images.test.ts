import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { load, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const float = (value) => ({ float: value });
const floats = (list) => hostTensor('float32', [list.length], list);
const product = (sizes) => sizes.reduce((count, size) => count * size, 1);
const loose = { absolute: 1e-4, relative: 1e-4 };

/** A window, an image that holds it, and how many places it has there. */
function windowed(draw, rank = draw.int(1, 3)) {
  const [kernel, strides] = [draw.shape(rank, 1, 3), draw.shape(rank, 1, 3)];
  const dilations = draw.shape(rank, 1, 2);
  const pads = draw.list(2 * rank, (at) => draw.int(0, kernel[at % rank] - 1));
  const spans = kernel.map((size, at) => (size - 1) * dilations[at] + 1);
  const space = spans.map((span) => span + draw.int(0, 4));
  const places = space.map(
    (size, at) => Math.floor((size + pads[at] + pads[at + rank] - spans[at]) / strides[at]) + 1,
  );
  return { kernel, space, spans, places, attributes: { strides, dilations, pads } };
}

const pool = (more, outputs?) => (draw) => {
  const { kernel, space, attributes } = windowed(draw);
  return {
    inputs: [fed(draw.tensor([...draw.shape(2, 1, 3), ...space]))],
    attributes: { ...attributes, kernel_shape: kernel, ceil_mode: draw.flag(), ...more(draw) },
    outputs,
    opset: 22,
  };
};

const globalPool = (draw) => ({ inputs: [fed(draw.tensor(draw.shape(draw.int(3, 5))))] });

function transposed(draw, choose) {
  const { kernel, space, spans, attributes } = windowed(draw);
  const { strides } = attributes;
  const [group, depth, filters] = draw.shape(3, 1, 3);
  const full = space.map((size, at) => (size - 1) * strides[at] + spans[at]);
  return {
    inputs: [
      fed(draw.tensor([draw.int(1, 2), group * depth, ...space])),
      draw.tensor([group * depth, filters, ...kernel]),
      draw.maybe(draw.tensor([group * filters])),
    ],
    attributes: { ...attributes, group, ...choose({ full, spans, strides }) },
    ...loose,
  };
}

/** Scales that floats hold exactly, so that the peer's rounding cannot break a tie. */
const exactScales = (draw) => [1, 1, ...draw.list(2, () => draw.pick([0.5, 0.75, 1.5, 2, 4]))];
const image = (draw, dtype?) =>
  fed(draw.tensor([...draw.shape(2, 1, 3), ...draw.shape(2, 4, 9)], dtype));
const transforms = ['half_pixel', 'half_pixel_symmetric', 'pytorch_half_pixel', 'asymmetric'];

function regions(draw, x, width) {
  const [batch, , ...space] = x.fed.shape;
  const rows = draw.list(draw.int(1, 4), () => {
    const starts = space.toReversed().map((size) => draw.float(0, size));
    const ends = starts.map((start) => start + draw.float(0, 9));
    return [draw.int(0, batch - 1), ...starts, ...ends];
  });
  const table = rows.flatMap((row) => row.slice(-width));
  return [fed(hostTensor('float32', [rows.length, width], table)), rows.map(([at]) => at)];
}

testRandomNodes({
  Conv(draw) {
    const { kernel, space, attributes } = windowed(draw);
    const [group, depth, filters] = draw.shape(3, 1, 3);
    const x = fed(draw.tensor([2, group * depth, ...space]));
    const inputs = [x, draw.tensor([group * filters, depth, ...kernel])];
    return { inputs, attributes: { ...attributes, group }, ...loose };
  },
  ConvTranspose: (draw) =>
    transposed(draw, ({ strides }) => ({
      output_padding: strides.map((stride) => draw.int(0, stride - 1)),
    })),
  'ConvTranspose to a stated shape': (draw) =>
    transposed(draw, ({ full }) => ({
      pads: undefined,
      auto_pad: draw.pick(['NOTSET', 'SAME_UPPER', 'SAME_LOWER']),
      output_shape: full.map((size) => Math.max(size - draw.int(0, 3), 1)),
    })),
  'ConvTranspose with automatic padding': (draw) =>
    transposed(draw, ({ spans, strides }) => ({
      pads: undefined,
      auto_pad: draw.pick(['VALID', 'SAME_UPPER', 'SAME_LOWER']),
      // With gaps between the windows, the peer's result is shorter than the standard's.
      strides: strides.map((stride, at) => Math.min(stride, spans[at])),
    })),
  DeformConv(draw) {
    const { kernel, space, places, attributes } = windowed(draw, 2);
    const [batch, group, sets, filters] = draw.shape(4, 1, 2);
    const count = sets * product(kernel);
    const inputs = [
      fed(draw.tensor([batch, 2 * group, ...space])),
      draw.tensor([group * filters, 2, ...kernel]),
      fed(draw.tensor([batch, 2 * count, ...places])),
      draw.maybe(draw.tensor([group * filters])),
      draw.maybe(fed(draw.tensor([batch, count, ...places]))),
    ];
    const all = { ...attributes, group, offset_group: sets };
    return { inputs, attributes: all, opset: 22, ...loose };
  },
  // Other ranks are checked against arithmetic, because the peer gets them wrong.
  Col2Im(draw) {
    const { kernel, space, places, attributes } = windowed(draw, 2);
    const shape = [draw.int(1, 2), draw.int(1, 3) * product(kernel), product(places)];
    const inputs = [fed(draw.tensor(shape)), ints(...space), ints(...kernel)];
    return { inputs, attributes, opset: 18 };
  },

  MaxPool: pool((draw) => ({ storage_order: draw.flag() }), ['float32', 'int64']),
  AveragePool: pool((draw) => ({ count_include_pad: draw.flag() })),
  LpPool: pool((draw) => ({ p: draw.int(1, 3) })),
  GlobalMaxPool: globalPool,
  GlobalAveragePool: globalPool,
  GlobalLpPool: globalPool,
  MaxUnpool(draw) {
    const shape = draw.shape(draw.int(3, 4), 1, 4);
    const kernel = draw.shape(shape.length - 2, 2, 3);
    const places = draw.shuffle(draw.list(product(shape) * product(kernel), (at) => at));
    return {
      inputs: [fed(draw.tensor(shape)), fed(draw.filled(shape, 'int64', (at) => places[at]))],
      attributes: { kernel_shape: kernel, strides: kernel },
    };
  },

  Upsample: (draw) => ({
    inputs: [image(draw), floats(exactScales(draw).map((scale) => Math.max(scale, 1)))],
    attributes: { mode: draw.pick(['nearest', 'linear']) },
    opset: 9,
  }),
  'Resize in operator set 10': (draw) => ({
    inputs: [image(draw), floats(exactScales(draw))],
    attributes: { mode: draw.pick(['nearest', 'linear']) },
    opset: 10,
  }),
  'Resize to the nearest': (draw) => ({
    inputs: [image(draw, draw.pick(['float32', 'uint8'])), floats([]), floats(exactScales(draw))],
    attributes: {
      nearest_mode: draw.pick(['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil']),
      coordinate_transformation_mode: draw.pick([
        'half_pixel',
        'asymmetric',
        'tf_half_pixel_for_nn',
      ]),
    },
    opset: 11,
  }),
  'Resize by scales': (draw) => ({
    inputs: [image(draw), undefined, floats([1, 1, draw.float(0.3, 3), draw.pick([0.7, 1 / 3])])],
    attributes: {
      mode: draw.pick(['linear', 'cubic']),
      coordinate_transformation_mode: draw.pick(transforms),
      cubic_coeff_a: draw.maybe(float(-0.5)),
    },
    opset: 19,
    ...loose,
  }),
  'Resize to sizes'(draw) {
    const x = image(draw);
    const sizes = ints(...x.fed.shape.slice(0, 2), ...draw.shape(2, 2, 14));
    return {
      inputs: [x, undefined, undefined, sizes],
      attributes: {
        mode: draw.pick(['linear', 'cubic']),
        coordinate_transformation_mode: draw.pick([...transforms, 'align_corners']),
      },
      opset: 19,
      ...loose,
    };
  },
  'Resize against aliasing': (draw) => ({
    inputs: [image(draw), undefined, undefined, ints(...draw.shape(2, 2, 3))],
    attributes: {
      axes: [2, 3],
      mode: draw.pick(['linear', 'cubic']),
      antialias: 1,
      exclude_outside: draw.flag(),
      keep_aspect_ratio_policy: draw.pick(['stretch', 'not_smaller']),
    },
    opset: 18,
    ...loose,
  }),
  'Resize of a region'(draw) {
    const x = image(draw);
    const corner = (low) => draw.list(2, () => draw.float(low, low + 0.6));
    const roi = fed(floats([0, 0, ...corner(-0.2), 1, 1, ...corner(0.6)]));
    return {
      inputs: [x, roi, undefined, ints(...x.fed.shape.slice(0, 2), ...draw.shape(2, 10, 12))],
      attributes: {
        mode: 'linear',
        coordinate_transformation_mode: 'tf_crop_and_resize',
        extrapolation_value: float(7),
      },
      ...loose,
    };
  },

  GridSample(draw) {
    const [batch, rank] = [draw.int(1, 2), draw.int(2, 3)];
    const x = draw.tensor([batch, draw.int(1, 3), ...draw.shape(rank, 2, 5)]);
    return {
      inputs: [fed(x), fed(draw.tensor([batch, ...draw.shape(rank, 1, 4), rank]))],
      attributes: {
        mode: draw.pick(['nearest', 'linear', rank === 2 ? 'cubic' : 'linear']),
        padding_mode: draw.pick(['zeros', 'border', 'reflection']),
        align_corners: draw.flag(),
      },
      opset: 20,
      ...loose,
    };
  },
  AffineGrid(draw) {
    const [batch, rank] = [draw.int(1, 3), draw.int(2, 3)];
    const size = ints(batch, 3, ...draw.shape(rank, 2, 5));
    const inputs = [fed(draw.tensor([batch, rank, rank + 1])), fed(size)];
    return { inputs, attributes: { align_corners: draw.flag() }, opset: 20 };
  },
  RoiAlign(draw) {
    const x = image(draw);
    const [rois, images] = regions(draw, x, 4);
    const attributes = {
      mode: draw.pick(['avg', 'max']),
      coordinate_transformation_mode: draw.pick(['half_pixel', 'output_half_pixel']),
      output_height: draw.int(1, 3),
      output_width: draw.int(1, 3),
      sampling_ratio: draw.pick([0, 0, 1, 2]),
      spatial_scale: draw.maybe(float(0.5)),
    };
    return { inputs: [x, rois, fed(ints(...images))], attributes, opset: 16, ...loose };
  },
  MaxRoiPool(draw) {
    const x = image(draw);
    const pooled_shape = draw.list(2, () => draw.pick([1, 2, 4]));
    const attributes = { pooled_shape, spatial_scale: draw.maybe(float(0.5)) };
    return { inputs: [x, regions(draw, x, 5)[0]], attributes };
  },
});

test.for(seedsUpTo(2))('Col2Im adds up blocks of an odd rank on draw %i', async (seed) => {
  const draw = drawsFor(seed);
  const { kernel, space, places, attributes } = windowed(draw, seed % 2 === 0 ? 1 : 3);
  const { strides, dilations, pads } = attributes;
  const x = draw.tensor([1, product(kernel), product(places)], 'int32');
  const expected = new Int32Array(product(space));
  const sizes = [...kernel, ...places];
  for (const [flat, value] of x.data.entries()) {
    const index = sizes.map((size, at) => Math.floor(flat / product(sizes.slice(at + 1))) % size);
    const point = space.map(
      (_, at) => index[at] * dilations[at] + index[at + space.length] * strides[at] - pads[at],
    );
    if (point.some((part, at) => part < 0 || part >= space[at])) continue;
    expected[point.reduce((total, part, at) => total * space[at] + part, 0)] += value;
  }

  const graph = new GraphBuilder();
  const inputs = [graph.input('x', 'int32'), ints(...space), ints(...kernel)];
  graph.node('Col2Im', inputs, ['y'], attributes);
  graph.output('y', 'int32');
  await using model = await load(graph, 18);
  expect((await runHere(model, { x })).y.data).toEqual(expected);
});
