// Pooling over regions of an image. How many samples a bin takes depends on its region's size, so the
// greatest count is read back first, and smaller bins leave some of their samples out.

import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  convert,
  divide,
  elementwise,
  fromSize,
  iota,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  reduce,
  reshape,
  select,
  sizeOf,
  subtract,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { sizeIn } from './arguments.js';
import { Attributes } from './attributes.js';
import { countIn } from './convolve.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { clampTo, LINEAR } from './interpolate.js';
import { wideFloat } from './moments.js';
import { type Call, type Operator, operator, partOf } from './operator.js';
import { gatherPoints } from './positions.js';
import { channelsLast, filledSpaceOf, kernelShapeIn } from './sliding.js';
import { both, cornersOf, perPoint, tapsAt } from './taps.js';

/** Along one axis, `[regions, bins]`: where each bin's samples start, and how many it has. */
interface Bins {
  readonly first: Value;
  readonly counts: Value;
}

/** A node's bins along the height and the width, and what pools them given room for their samples. */
interface Plan {
  readonly bins: readonly Bins[];
  pool(room: dims.Dim): Value;
}

/** Samples lie in `[regions, rows, columns, samples down, samples across]`. */
const SAMPLE_AXES = [3, 4];

export const RoiAlign = overRegions(
  3,
  ({ inputs: [x, rois, images], attributes, opset, label }) => {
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
        align(image, imagesOf(images as Value, x, label), bins, room, isMean),
      );
    return { bins, pool };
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
      greatest(gatherPoints(image, [batch, ...coordinates]), isSample, hasSamples),
    );
  };
  return { bins, pool };
});

function overRegions(inputCount: 2 | 3, planOf: (call: Call<2>) => Plan): Operator {
  const count = operator([2, 3], (call) => {
    const most = planOf(call).bins.map(({ counts }) => reduce(counts, 'maximum', [0, 1]));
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

function checkRegions(x: Value, rois: Value, width: number): void {
  checkFloats(x, rois);
  checkRank('the input', x, 4);
  filledSpaceOf(x);
  checkShape('the regions', rois, [rois.shape[0] ?? 1, width]);
}

function imagesOf(indices: Value, x: Value, label: string): Value {
  const problem = `${label}: a region's image must be from {low} to {high}, but is {found}`;
  const wide = convert(indices, 'int64');
  return check(wide, wide, { low: 0, high: dims.subtract(sizeOf(x, 0), 1), problem });
}

/** Corners are `[left, top, right, bottom]`. Each end is a column. */
function endsOf(corners: Value, axis: number): [Value, Value] {
  return [narrow(corners, 1, 1 - axis, 1), narrow(corners, 1, 3 - axis, 1)];
}

/** Bins of one size, each with samples `step` apart: `ratio` of them, or else about one per element. */
function evenBins(
  start: Value,
  extent: Value,
  count: number,
  ratio: number,
): Bins & { step: Value } {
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

interface Samples {
  /** Repeats a table of one axis's bins for every sample. */
  spread(table: Value, axis: number): Value;
  readonly isSample: Value;
  /** For each bin. */
  readonly hasSamples: Value;
}

function samplesOf(bins: readonly Bins[], room: dims.Dim): Samples {
  const [{ counts: down }, { counts: across }] = bins as [Bins, Bins];
  const shape = [...down.shape, sizeOf(across, 1), room, room];
  const spread = (table: Value, axis: number): Value => broadcast(table, shape, [0, axis + 1]);
  const isSample = [down, across]
    .map((counts, axis) => less(iota('int64', shape, axis + 3), spread(counts, axis)))
    .reduce(both);
  return { spread, isSample, hasSamples: less(0, totalsOf(bins)) };
}

/** How many samples each bin has: `[regions, rows, columns]`. */
function totalsOf(bins: readonly Bins[]): Value {
  const [down, across] = bins.map(({ counts }) => perPoint(maximum(counts, 0))) as [Value, Value];
  return multiply(down, transpose(across, [0, 2, 1]));
}

function align(
  image: Value,
  images: Value,
  bins: readonly (Bins & { step: Value })[],
  room: dims.Dim,
  isMean: boolean,
): Value {
  const { spread, isSample, hasSamples } = samplesOf(bins, room);
  const taps = bins.map(({ first, step }, axis) => {
    const size = sizeOf(image, axis + 1);
    const along = iota(first.dtype, isSample.shape, axis + 3);
    const at = add(spread(first, axis), multiply(along, spread(step, axis)));
    const end = fromSize(at.dtype, size);
    // A sample up to one element outside counts as on the border.
    const isInside = both(elementwise('lessOrEqual', -1, at), elementwise('lessOrEqual', at, end));
    const nearest = minimum(maximum(at, 0), subtract(end, 1));
    return tapsAt(nearest, size, LINEAR, 'border').map((tap) => ({ ...tap, isInside }));
  });
  const corners = cornersOf(image, [broadcast(images, isSample.shape, [0])], taps);
  // The standard takes the greatest weighted corner, not the greatest interpolated value.
  if (!isMean) return greatest(corners.reduce(maximum), isSample, hasSamples);
  const sums = reduce(select(perPoint(isSample), corners.reduce(add), 0), 'add', SAMPLE_AXES);
  return divide(sums, perPoint(convert(maximum(totalsOf(bins), 1), sums.dtype)));
}

/** A bin with no samples gives 0. */
function greatest(samples: Value, isSample: Value, hasSamples: Value): Value {
  const maxima = reduce(select(perPoint(isSample), samples, -Infinity), 'maximum', SAMPLE_AXES);
  return select(perPoint(hasSamples), maxima, 0);
}
