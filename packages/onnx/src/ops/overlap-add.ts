// A transposed convolution as a plain one. With a stride of S, the outputs fall into S phases, and
// each phase sees every S-th element of the kernel. The phases are computed as extra filters and then
// interleaved, so no work goes to the zeros that the textbook form puts between the inputs.

import * as dims from '../ir/dim.js';
import { add, divide, equal, minimum, multiply, select, subtract } from '../ir/elementwise.js';
import { gather, pad, reshape, slice, transpose } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import { axesFrom, type Sliding, sizeOf, type Value } from '../ir/value.js';
import { conv, spanOf } from '../ir/window.js';

/** The part of the full result that is wanted. It may reach past the end, where there are zeros. */
export interface Cut extends Sliding {
  readonly starts: readonly dims.Dim[];
  readonly lengths: readonly dims.Dim[];
}

/**
 * Adds up a copy of the kernel for each element, `strides` apart: `[N, ...space, C]` and
 * `[C, M / groups, ...kernel]` give `[N, ...lengths, M]`.
 */
export function overlapAdd(x: Value, weights: Value, groups: number, cut: Cut): Value {
  const { strides, starts, lengths } = cut;
  // An axis with one phase leaves its dilation to the convolution.
  const dilations = cut.dilations.map((dilation, axis) => (strides[axis] === 1 ? dilation : 1));
  const spreads = cut.dilations.map((dilation, axis) => (strides[axis] === 1 ? 1 : dilation));
  const filters = phaseFilters(weights, groups, strides, spreads);

  const before = dilations.map((step, axis) => (dims.exact(sizeOf(filters, axis)) - 1) * step);
  const after = strides.map((stride, axis) => {
    const end = dims.add(starts[axis] as dims.Dim, lengths[axis] as dims.Dim);
    return dims.max(dims.subtract(dims.ceilDivide(end, stride), sizeOf(x, axis + 1)), 0);
  });
  const padded = pad(x, scalar(x.dtype, 0), [0, ...before, 0], [0, ...after, 0]);
  const phases = conv(padded, filters, groups, { strides: strides.map(() => 1), dilations });
  const whole = interleave(phases, groups, strides, sizeOf(weights, 1));
  return slice(whole, [0, ...starts, 0], [sizeOf(x, 0), ...lengths, sizeOf(whole, -1)]);
}

/** `[...taps, C / groups, groups × phases × M / groups]`. */
function phaseFilters(
  weights: Value,
  groups: number,
  strides: readonly number[],
  spreads: readonly number[],
): Value {
  const split = strides.reduceRight(
    (rest: Value, stride, axis) => splitPhases(rest, axis + 2, stride, spreads[axis] as number),
    weights,
  );
  const depth = dims.floorDivide(sizeOf(weights, 0), groups);
  const grouped = reshape(split, [groups, depth, ...split.shape.slice(1)]);
  const tapAxes = strides.map((_, axis) => 3 + 2 * axis);
  const ordered = transpose(grouped, [...tapAxes, 1, 0, ...tapAxes.map((axis) => axis + 1), 2]);
  const kept = strides.length + 1;
  return reshape(ordered, [
    ...ordered.shape.slice(0, kept),
    dims.product(ordered.shape.slice(kept)),
  ]);
}

/** Splits an axis of the kernel into taps, last first, and phases. Where no element falls is 0. */
function splitPhases(weights: Value, axis: number, stride: number, spread: number): Value {
  const size = dims.exact(sizeOf(weights, axis));
  const taps = Math.ceil((spanOf(size, spread) as number) / stride);
  const [tap, phase] = [iota('int64', [taps, stride], 0), iota('int64', [taps, stride], 1)];
  const position = add(multiply(subtract(taps - 1, tap), stride), phase);
  const element = divide(position, spread);
  const source = select(equal(multiply(element, spread), position), minimum(element, size), size);
  const zeros = weights.shape.map(() => 0);
  return gather(pad(weights, scalar(weights.dtype, 0), zeros, zeros.with(axis, 1)), source, axis);
}

/** Moves each phase from among the channels to its place along its axis. */
function interleave(x: Value, groups: number, strides: readonly number[], width: dims.Dim): Value {
  const rank = strides.length;
  const split = reshape(x, [...x.shape.slice(0, -1), groups, ...strides, width]);
  const pairs = axesFrom(1, rank).flatMap((axis) => [axis, axis + rank + 1]);
  const lengths = strides.map((stride, axis) => dims.multiply(sizeOf(x, axis + 1), stride));
  const ordered = transpose(split, [0, ...pairs, rank + 1, 2 * rank + 2]);
  return reshape(ordered, [sizeOf(x, 0), ...lengths, dims.multiply(groups, width)]);
}
