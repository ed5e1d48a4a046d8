// A transposed convolution as a product of each element with the whole kernel, and then a sum of the
// copies where they overlap. The textbook form puts zeros between and around the inputs instead. That
// wastes work, and a zero times an infinity would be a NaN in an output that reads neither.

import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  conv,
  narrow,
  pad,
  reshape,
  type Sliding,
  scalar,
  sizeOf,
  slice,
  spanOf,
  transpose,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { isSurelyFinite } from './finite.js';

/** The part of the full result that is wanted. It may reach past the ends, where there are zeros. */
export interface Cut extends Sliding {
  readonly starts: readonly dims.Dim[];
  readonly lengths: readonly dims.Dim[];
}

/**
 * Adds up a copy of the kernel for each element, `strides` apart: `[N, ...space, C]` and
 * `[C, M / groups, ...kernel]` give `[N, ...lengths, M]`.
 */
export function overlapAdd(x: Value, weights: Value, groups: number, cut: Cut): Value {
  const { strides, dilations, starts, lengths } = cut;
  // Where whole strides make up the kernel, a convolution does the sums too, which is faster. It
  // multiplies the weights by the zeros around the input.
  const isSafe = isSurelyFinite(weights);
  const taps = strides.map((stride, at) => {
    const size = dims.exact(sizeOf(weights, at + 2));
    const isWhole = size % stride === 0 && (stride === 1 || dilations[at] === 1);
    return isSafe && isWhole ? size / stride : 1;
  });
  return strides.reduce(
    (copies, stride, at) => {
      const sums = overlapAlong(copies, at + 1, stride, dilations[at] as number);
      return excerpt(sums, at + 1, starts[at] as dims.Dim, lengths[at] as dims.Dim);
    },
    copiesOf(x, filtersOf(weights, groups, taps), dilations),
  );
}

/** Cuts each axis of the kernel into taps, last first: `[...taps, C / groups, groups, ...rest, M / groups]`. */
function filtersOf(weights: Value, groups: number, taps: readonly number[]): Value {
  const [channels, width, ...kernel] = weights.shape.map(dims.exact) as [
    number,
    number,
    ...number[],
  ];
  const pieces = taps.flatMap((count, at) => [count, (kernel[at] as number) / count]);
  const split = reshape(weights, [groups, channels / groups, width, ...pieces]);
  const tapAxes = taps.map((_, at) => 3 + 2 * at);
  const ordered = transpose(split, [...tapAxes, 1, 0, ...tapAxes.map((axis) => axis + 1), 2]);
  const starts = ordered.shape.map((_, axis) => (taps[axis] ?? 1) - 1);
  const steps = starts.map((start) => (start > 0 ? -1 : 1));
  return slice(ordered, starts, ordered.shape, steps);
}

/** `[N, ...axes, M]`, where each axis of space is followed by what is left of the kernel's. */
function copiesOf(x: Value, filters: Value, dilations: readonly number[]): Value {
  const rank = dilations.length;
  const [window, columns] = [filters.shape.slice(0, rank + 1), filters.shape.slice(rank + 1)];
  const margins = dilations.map((dilation, at) => ((window[at] as number) - 1) * dilation);
  const products = conv(
    pad(x, scalar(x.dtype, 0), [0, ...margins, 0], [0, ...margins, 0]),
    reshape(filters, [...window, dims.product(columns)]),
    columns[0] as number,
    { strides: dilations.map(() => 1), dilations },
  );
  const split = reshape(products, [...products.shape.slice(0, -1), ...columns]);
  const pairs = axesFrom(1, rank).flatMap((axis) => [axis, axis + rank + 1]);
  return merged(transpose(split, [0, ...pairs, rank + 1, 2 * rank + 2]), 2 * rank + 1);
}

/** Turns an axis of space, and that of the kernel after it, into one axis of the full result. */
function overlapAlong(copies: Value, axis: number, stride: number, dilation: number): Value {
  // Each copy is cut into frames of one stride. With a stride of 1, they are a dilation apart.
  const spread = stride === 1 ? copies : spaced(copies, axis + 1, dilation);
  let frames = inRuns(spread, axis + 1, stride);
  // Neighbours are added in pairs, so that a long kernel does not make a long program.
  for (let gap = stride === 1 ? dilation : 1; sizeOf(frames, axis + 1) !== 1; gap *= 2) {
    const pairs = inRuns(frames, axis + 1, 2);
    const half = (at: number): Value => merged(narrow(pairs, axis + 2, at, 1), axis + 1);
    frames = add(withZeros(half(0), axis, 0, gap), withZeros(half(1), axis, gap, 0));
  }
  return merged(merged(frames, axis + 1), axis);
}

/** The elements along an axis, `step` apart. */
function spaced(x: Value, axis: number, step: number): Value {
  const wide = merged(withZeros(inRuns(x, axis, 1), axis + 1, 0, step - 1), axis);
  return narrow(wide, axis, 0, spanOf(dims.exact(sizeOf(x, axis)), step));
}

/** An axis as two: runs, and the `length` elements of each. Zeros fill up the last. */
function inRuns(x: Value, axis: number, length: number): Value {
  const count = Math.ceil(dims.exact(sizeOf(x, axis)) / length);
  return reshape(excerpt(x, axis, 0, count * length), x.shape.toSpliced(axis, 1, count, length));
}

/** An axis and the next as one. */
function merged(x: Value, axis: number): Value {
  return reshape(x, x.shape.toSpliced(axis, 2, dims.product(x.shape.slice(axis, axis + 2))));
}

/** `length` elements along an axis, with zeros for those past its ends. */
function excerpt(x: Value, axis: number, start: dims.Dim, length: dims.Dim): Value {
  const missing = dims.max(dims.subtract(dims.add(start, length), sizeOf(x, axis)), 0);
  const early = dims.less(start, 0) ? dims.subtract(0, start) : 0;
  return narrow(withZeros(x, axis, early, missing), axis, dims.add(start, early), length);
}
