// Operators that read an image at points that another tensor gives.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  convert,
  cornersOf,
  cubic,
  divide,
  fromSize,
  iota,
  LINEAR,
  multiply,
  narrow,
  perPoint,
  reshape,
  scalar,
  sizeOf,
  slide,
  subtract,
  tapsAt,
  transpose,
  type Value,
  widened,
  wrapped,
} from '@tensorport/graph/ir';
import { shapeIn } from './arguments.js';
import { correlate, countIn, kernelOf } from './convolve.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { wideFloat } from './moments.js';
import { operator } from './operator.js';
import {
  channelsLast,
  filledSpaceOf,
  type Placement,
  paddedSpace,
  placementOf,
} from './sliding.js';

const FILTERS = {
  nearest: undefined,
  linear: LINEAR,
  bilinear: LINEAR,
  cubic: cubic(-0.75),
  bicubic: cubic(-0.75),
};

export const GridSample = operator(2, ({ inputs: [input, grid], attributes }) => {
  const space = filledSpaceOf(input);
  const rank = space.length;
  checkRank('the grid', grid, rank + 2);
  checkShape('the grid', grid, grid.shape.with(0, sizeOf(input, 0)).with(-1, rank));
  const mode = attributes.choice('mode', ['linear', 'nearest', 'cubic', 'bilinear', 'bicubic']);
  const padding = attributes.choice('padding_mode', ['zeros', 'border', 'reflection']);
  const isAligned = attributes.flag('align_corners');
  const mirror = isAligned ? 'mirrorAtMiddle' : 'mirrorAtEdge';

  const wide = wideFloat(input);
  const taps = space.map((size, axis) => {
    // A point lists the last axis first.
    const given = convert(entryOf(wideFloat(grid), rank + 1, rank - 1 - axis), wide.dtype);
    const span = fromSize(wide.dtype, isAligned ? dims.subtract(size, 1) : size);
    const at = multiply(subtract(multiply(add(given, 1), span), isAligned ? 0 : 1), 0.5);
    return tapsAt(at, size, FILTERS[mode], padding === 'reflection' ? mirror : padding);
  });
  const batch = iota('int64', grid.shape.slice(0, -1), 0);
  const sample = (x: Value): Value => cornersOf(x, [batch], taps).reduce(add);
  return convert(channelsLast(wide, sample), input.dtype);
});

export const AffineGrid = operator(2, ({ inputs: [matrices, size], attributes }) => {
  checkFloats(matrices);
  const stated = shapeIn(size);
  if (stated.length !== 4 && stated.length !== 5) {
    throw invalid(`the size must be that of a batch of images or volumes, not ${format(stated)}`);
  }
  const [batch, , ...space] = stated as [Dim, Dim, ...Dim[]];
  const rank = space.length;
  checkShape('theta', matrices, [batch, rank, rank + 1]);
  const isAligned = attributes.flag('align_corners');
  const shape = [batch, ...space, rank];
  return widened(matrices, (theta) => {
    const column = (at: number): Value => broadcast(entryOf(theta, 2, at), shape, [0, rank + 1]);
    const terms = space.map((length, axis) => {
      const span = isAligned ? dims.max(dims.subtract(length, 1), 1) : length;
      const halves = add(multiply(iota(theta.dtype, [length], 0), 2), isAligned ? 0 : 1);
      const whole = fromSize(theta.dtype, span);
      const line = divide(subtract(halves, whole), whole);
      return multiply(broadcast(line, shape, [axis + 1]), column(rank - 1 - axis));
    });
    return add(terms.reduceRight(add), column(rank));
  });
});

export const DeformConv = operator([3, 5], ({ inputs, attributes }) => {
  const [input, weights, offsets, bias, mask] = inputs;
  checkFloats(input, weights, offsets, bias, mask);
  const space = filledSpaceOf(input);
  const rank = space.length;
  const kernel = kernelOf(weights, rank, attributes).map(dims.exact);
  const placement = placementOf(space, kernel, attributes);
  const places = slide(paddedSpace(space, placement), kernel, placement);
  const [batch, channels] = [sizeOf(input, 0), dims.exact(sizeOf(input, 1))];
  const [groups, sets] = [countIn(attributes, 'group', 1), countIn(attributes, 'offset_group', 1)];
  if (channels % groups !== 0 || channels % sets !== 0) {
    throw invalid(`${channels} channels must divide into both ${groups} and ${sets} groups`);
  }
  const count = dims.product(kernel) as number;
  checkShape('the weights', weights, weights.shape.with(1, channels / groups));
  checkShape('the offsets', offsets, [batch, sets * count * rank, ...places]);
  checkShape('the mask', mask, [batch, sets * count, ...places]);

  const points = [batch, sets, count, ...places];
  const moves = reshape(wideFloat(offsets), points.toSpliced(3, 0, rank));
  const samples = deformed(wideFloat(input), moves, kernel, placement);
  const masked = mask ? multiply(samples, perPoint(reshape(wideFloat(mask), points))) : samples;
  // With a channel for each element of the kernel, what is left is a convolution of size 1.
  const ordered = transpose(masked, [0, 1, rank + 3, ...axesFrom(2, rank + 1)]);
  const columns = reshape(ordered, [batch, channels * count, ...places]);
  const [ones, zeros] = [space.map(() => 1), space.map(() => 0)];
  const filters = reshape(weights, [sizeOf(weights, 0), (channels / groups) * count, ...ones]);
  const still = { strides: ones, dilations: ones, before: zeros, after: zeros };
  return convert(correlate(columns, filters, bias, groups, still), input.dtype);
});

/** Moves of `[N, sets, K, rank, ...places]` give samples of `[N, sets, K, ...places, C / sets]`. */
function deformed(x: Value, moves: Value, kernel: readonly number[], placement: Placement): Value {
  const points = moves.shape.toSpliced(3, 1);
  const sets = sizeOf(moves, 1);
  const taps = kernel.map((size, axis) => {
    const inner = dims.product(kernel.slice(axis + 1)) as number;
    const element = wrapped(divide(iota('int64', points, 2), inner), scalar('int64', size));
    const start = multiply(iota('int64', points, axis + 3), placement.strides[axis] as number);
    const plain = add(start, multiply(element, placement.dilations[axis] as number));
    const at = convert(subtract(plain, fromSize('int64', placement.before[axis] as Dim)), x.dtype);
    return tapsAt(add(at, entryOf(moves, 3, axis)), sizeOf(x, axis + 2), LINEAR, 'zeros');
  });
  const split = reshape(x, x.shape.toSpliced(1, 1, sets, dims.floorDivide(sizeOf(x, 1), sets)));
  const image = transpose(split, [0, 1, ...axesFrom(3, kernel.length), 2]);
  return cornersOf(image, [iota('int64', points, 0), iota('int64', points, 1)], taps).reduce(add);
}

function entryOf(x: Value, axis: number, at: number): Value {
  return reshape(narrow(x, axis, at, 1), x.shape.toSpliced(axis, 1));
}
