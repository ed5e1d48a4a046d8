// Where the windows of a pooling operator lie, and their elements.

import type { DType } from '@tensorport/core';
import { invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  type Element,
  gather,
  identityOf,
  iota,
  multiply,
  pad,
  type Reducer,
  reshape,
  scalar,
  slice,
  spanOf,
  type Value,
  window,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import {
  autoPadOf,
  channelsLast,
  kernelShapeIn,
  type Placement,
  padSpace,
  placementOf,
  shortfall,
  spaceOf,
} from './sliding.js';

export interface Pool extends Placement {
  readonly kernel: readonly number[];
  /** The node's own padding, from which `after` differs where the last window hangs over the end. */
  readonly statedAfter: readonly Dim[];
  /** How many elements come before the first window. */
  readonly skipped: readonly Dim[];
  /** The shape of the result, if it has no window. */
  readonly emptyShape: readonly Dim[] | undefined;
}

/** The windows along one axis, before their number is settled. */
interface Axis {
  readonly length: Dim;
  readonly before: Dim;
  readonly after: Dim;
  readonly stride: number;
  readonly span: Dim;
}

export function poolOf(x: Value, attributes: Attributes): Pool {
  const space = spaceOf(x);
  const kernel = kernelShapeIn(attributes, space.length);
  const placement = placementOf(space, kernel, attributes);
  const axes = space.map((length, axis) => ({
    length,
    before: placement.before[axis] as Dim,
    after: placement.after[axis] as Dim,
    stride: placement.strides[axis] as number,
    span: spanOf(kernel[axis] as number, placement.dilations[axis] as number),
  }));
  const mode = autoPadOf(attributes);
  const isSame = mode.startsWith('SAME');
  const roundsUp = attributes.flag('ceil_mode') && !isSame;
  const counts = axes.map((axis) => (isSame ? undefined : overhangingCount(axis, roundsUp)));
  const after = axes.map((axis, at) => paddingAfter(axis, counts[at]));
  const isEmpty = counts.some((count) => count !== undefined && dims.equal(count, 0));
  const places = (): Dim[] => axes.map((axis, at) => counts[at] ?? wholeCount(axis));
  return {
    ...placement,
    kernel,
    after,
    statedAfter: placement.after,
    skipped: axes.map((axis) => (isSame ? skippedAlong(axis, mode) : 0)),
    emptyShape: isEmpty ? [...x.shape.slice(0, 2), ...places()] : undefined,
  };
}

function paddingAfter({ length, before, after, stride, span }: Axis, count: Dim | undefined): Dim {
  if (count === undefined) return after;
  if (!dims.less(count, 0)) return shortfall(dims.add(before, length), count, stride, span);
  throw invalid(
    `a kernel that spans ${dims.present(span)} elements does not fit in the ${dims.present(length)} of an axis`,
  );
}

/** How far a window can move along the padded axis. */
function slackOf({ length, before, after, span }: Axis): Dim {
  return dims.subtract(dims.sum([before, length, after]), span);
}

function wholeCount(axis: Axis): Dim {
  return dims.add(dims.floorDivide(slackOf(axis), axis.stride), 1);
}

/**
 * The number of windows, where the last may hang over the end. It does so on request, unless it would
 * start in the padding there. onnxruntime also rounds up for an axis that is shorter than a window.
 */
function overhangingCount(axis: Axis, roundsUp: boolean): Dim | undefined {
  if (!roundsUp && (axis.span === 1 || !dims.less(slackOf(axis), 0))) return undefined;
  const steps = dims.ceilDivide(slackOf(axis), axis.stride);
  const end = dims.add(axis.before, axis.length);
  return dims.add(steps, dims.oneIfLess(dims.multiply(steps, axis.stride), end));
}

/** Windows with gaps between them may need less than the axis, and automatic padding centres them. */
function skippedAlong({ length, stride, span }: Axis, mode: string): Dim {
  if (dims.less(stride, dims.add(span, 2))) return 0;
  const spare = dims.sum([
    length,
    dims.multiply(dims.subtract(1, dims.ceilDivide(length, stride)), stride),
    dims.subtract(mode === 'SAME_UPPER' ? 0 : -1, span),
  ]);
  return dims.floorDivide(dims.max(spare, 0), 2);
}

/** The result of a pool that has an `emptyShape`. */
export function emptyResult(dtype: DType, { emptyShape = [] }: Pool): Value {
  return broadcast(scalar(dtype, 0), emptyShape);
}

/** `x` from the first element that a window can reach. */
export function reached(x: Value, { skipped }: Pool): Value {
  const starts = [0, 0, ...skipped];
  const shape = x.shape.map((size, axis) => dims.subtract(size, starts[axis] as Dim));
  return slice(x, starts, shape);
}

/** `x` from the start of its first window to the end of its padding. */
export function padded(x: Value, fill: Element, pool: Pool): Value {
  const { before, after } = pool;
  return pad(reached(x, pool), scalar(x.dtype, fill), [0, 0, ...before], [0, 0, ...after]);
}

/** Splits each spatial axis in two: a window's place, and an element's place in that window. */
export function unfold(x: Value, fill: Element, places: readonly Dim[], pool: Pool): Value {
  return places.reduceRight(
    (unfolded: Value, count, axis) => unfoldAxis(unfolded, axis, count, pool),
    padded(x, fill, pool),
  );
}

export function unfoldAxis(x: Value, axis: number, count: Dim, pool: Pool): Value {
  const shape = [count, pool.kernel[axis] as number];
  const starts = multiply(iota('int64', shape, 0), pool.strides[axis] as number);
  const offsets = multiply(iota('int64', shape, 1), pool.dilations[axis] as number);
  return gather(x, add(starts, offsets), axis + 2);
}

export function flatPositions(shape: readonly Dim[]): Value {
  return reshape(iota('int64', [dims.product(shape)], 0), shape);
}

/** Reduces each window of `[N, C, ...space]`. */
export function combine(input: Value, reducer: Reducer, pool: Pool): Value {
  const whole = (spatial: readonly number[]): number[] => [1, ...spatial, 1];
  const sliding = { strides: whole(pool.strides), dilations: whole(pool.dilations) };
  return channelsLast(reached(input, pool), (x) =>
    window(padSpace(x, identityOf(reducer, x.dtype), pool), reducer, whole(pool.kernel), sliding),
  );
}
