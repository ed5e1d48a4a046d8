// Pooling over regions of an image. How many samples a bin takes depends on its region's size, so with
// no kernel the greatest count is read back first.

import type * as dims from '@tensorport/graph/dims';
import {
  add,
  type Bins,
  broadcast,
  clampTo,
  convert,
  divide,
  type EvenBins,
  elementwise,
  fromSize,
  gatherPoints,
  greatestSample,
  iota,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  reduce,
  reshape,
  roiAlign,
  roiAlignKernel,
  samplesOf,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { sizeIn } from './arguments.js';
import { Attributes } from './attributes.js';
import { countIn } from './convolve.js';
import { checkShape } from './expectations.js';
import { checkRegions, imagesOf } from './image-regions.js';
import { wideFloat } from './moments.js';
import { type Call, type Operator, operator, partOf } from './operator.js';
import { channelsLast, kernelShapeIn } from './sliding.js';

/** A node's bins along the height and the width, and what pools them given room for their samples. */
interface Plan {
  readonly bins: readonly Bins[];
  /** Set if a kernel pools them, which needs no room. */
  readonly takesAnyCount?: boolean;
  pool(room: dims.Dim): Value;
}

export const RoiAlign = overRegions(
  3,
  ({ inputs: [x, rois, images], attributes, opset, label, kernels }) => {
    checkRegions(x, rois, 4);
    checkShape('batch_indices', images, [sizeOf(rois, 0)]);
    const isMean = attributes.choice('mode', ['avg', 'max']) === 'avg';
    const modes = ['half_pixel', 'output_half_pixel'] as const;
    const isHalf =
      opset >= 16 && attributes.choice('coordinate_transformation_mode', modes) === modes[0];
    const scaled = multiply(wideFloat(rois), attributes.float('spatial_scale', 1));
    const corners = subtract(scaled, isHalf ? 0.5 : 0);
    const ratio = attributes.int('sampling_ratio', 0);
    const bins = ['output_height', 'output_width'].map((name, axis) => {
      const [start, end] = endsOf(corners, axis);
      const extent = isHalf ? subtract(end, start) : maximum(subtract(end, start), 1);
      return evenBins(start, extent, countIn(attributes, name, 1), ratio);
    });
    const pool = (room: dims.Dim): Value =>
      channelsLast(wideFloat(x), (image) =>
        roiAlign(image, imagesOf(images as Value, x, label), bins, { room, isMean }),
      );
    return { bins, pool, takesAnyCount: !!roiAlignKernel(kernels, corners.dtype) };
  },
);

export const MaxRoiPool = overRegions(2, ({ inputs: [x, rois], attributes, label }) => {
  checkRegions(x, rois, 5);
  const scaled = multiply(narrow(wideFloat(rois), 1, 1, 4), attributes.float('spatial_scale', 1));
  const awayFromZero = select(less(scaled, 0), subtract(scaled, 0.5), add(scaled, 0.5));
  const corners = convert(awayFromZero, 'int64');
  const bins = kernelShapeIn(attributes, 2, 'pooled_shape').map((count, axis) =>
    wholeBins(endsOf(corners, axis), count, sizeOf(x, axis + 2)),
  );
  const images = reshape(convert(narrow(rois, 1, 0, 1), 'int64'), [sizeOf(rois, 0)]);
  const pool = (room: dims.Dim): Value => {
    const { spread, isSample, hasSamples } = samplesOf(bins, room);
    const coordinates = bins.map(({ first }, axis) =>
      clampTo(
        add(spread(first, axis), iota('int64', isSample.shape, axis + 3)),
        sizeOf(x, axis + 2),
      ),
    );
    const batch = broadcast(imagesOf(images, x, label), isSample.shape, [0]);
    return channelsLast(x, (image) =>
      greatestSample(gatherPoints(image, [batch, ...coordinates]), isSample, hasSamples),
    );
  };
  return { bins, pool };
});

function overRegions(inputCount: 2 | 3, planOf: (call: Call<2>) => Plan): Operator {
  const count = operator([2, 3], (call) => {
    const { bins, takesAnyCount } = planOf(call);
    if (takesAnyCount) return scalar('int64', 1);
    const most = bins.map(({ counts }) => reduce(counts, 'maximum', [0, 1]));
    return maximum(most.reduce(maximum), 1);
  });
  const whole = operator([2, 4], (call) => {
    const counted = call.inputs[inputCount];
    const room = counted ? sizeIn(counted) : call.attributes.int('sampling_ratio');
    return convert(planOf(call).pool(room), call.inputs[0].dtype);
  });
  return {
    ...whole,
    leastInputs: inputCount,
    mostInputs: inputCount,
    parts: { count, whole },
    split(node, names) {
      const { attributes, outputs } = node;
      if (new Attributes(attributes).int('sampling_ratio', 0) > 0) return [node];
      const [inputs, room] = [node.inputs.slice(0, inputCount), names.fresh('samples')];
      return [
        { ...partOf(node, 'count', inputs, room), attributes },
        { ...partOf(node, 'whole', [...inputs, room], ''), attributes, outputs },
      ];
    },
  };
}

/** Corners are `[left, top, right, bottom]`. Each end is a column. */
function endsOf(corners: Value, axis: number): [Value, Value] {
  return [narrow(corners, 1, 1 - axis, 1), narrow(corners, 1, 3 - axis, 1)];
}

/** Bins of one size, each with samples `step` apart: `ratio` of them, or else about one per element. */
function evenBins(start: Value, extent: Value, count: number, ratio: number): EvenBins {
  const shape = start.shape.with(1, count);
  const size = broadcast(divide(extent, count), shape);
  // A compiler may divide by multiplying, and so put a whole quotient just over.
  const rough = elementwise('ceil', size);
  const fewer = subtract(rough, 1);
  const needed = select(less(multiply(fewer, count), extent), rough, fewer);
  const samples = ratio > 0 ? broadcast(fromSize(size.dtype, ratio), shape) : needed;
  const step = divide(size, maximum(samples, 1));
  const first = add(add(start, multiply(iota(size.dtype, shape, 1), size)), multiply(step, 0.5));
  return { first, counts: convert(samples, 'int64'), step };
}

/** Bins of whole elements, which overlap where they must, and end with the image. */
function wholeBins([start, end]: readonly [Value, Value], count: number, size: dims.Dim): Bins {
  const extent = maximum(add(subtract(end, start), 1), 1);
  const before = multiply(iota('int64', start.shape.with(1, count), 1), extent);
  const edge = (scaled: Value): Value =>
    minimum(maximum(add(start, divide(scaled, count)), 0), fromSize('int64', size));
  const first = edge(before);
  return { first, counts: subtract(edge(add(add(before, extent), count - 1)), first) };
}
