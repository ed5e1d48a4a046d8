// The greatest and the least of floats. XLA's own reductions take one float at a time when they must
// keep NaN, while its elementwise operations and its reductions of integers use whole vectors.

import { bitcast, elementwise, equal, less, select } from '../ir/elementwise.js';
import { narrow, slice } from '../ir/layout.js';
import { endsOf } from '../ir/literal.js';
import { reduce } from '../ir/reduce.js';
import { axesFrom, type Primitives, type Reducer, sizeOf, type Value } from '../ir/value.js';
import { slide, window } from '../ir/window.js';
import type { Type } from './writer.js';

/** The most slices that one loop combines. */
const MAX_SLICES = 14;

/** How many slices a long axis is folded from, and the least length of each. */
const FOLDS = 8;

export function isExtremeOfFloats(reducer: Reducer, { dtype }: Type): boolean {
  const isExtreme = reducer === 'maximum' || reducer === 'minimum';
  return isExtreme && (dtype === 'float32' || dtype === 'float64');
}

export function extremesAlong(x: Value, { reducer, axes }: Primitives['reduce']): Value {
  const axis = axes.findLast((own) => (sizeOf(x, own) as number) >= FOLDS ** 2);
  const shorter = axis === undefined ? x : folded(x, reducer, axis);
  return onIntegers(shorter, reducer, (keys) => reduce(keys, reducer, axes));
}

export function extremesOfWindows(x: Value, operation: Primitives['window']): Value {
  const { reducer, sizes, strides, dilations } = operation;
  if (sizes.some((size) => size > MAX_SLICES)) {
    return onIntegers(x, reducer, (keys) => window(keys, reducer, sizes, operation));
  }
  const places = slide(x.shape, sizes, operation);
  const [zeros, ones] = [sizes.map(() => 0), sizes.map(() => 1)];
  return sizes.reduce((rest: Value, size, axis) => {
    const shape = rest.shape.with(axis, places[axis] as number);
    const steps = ones.with(axis, strides[axis] as number);
    return axesFrom(0, size)
      .map((tap) => slice(rest, zeros.with(axis, tap * (dilations[axis] as number)), shape, steps))
      .reduce((a, b) => elementwise(reducer, a, b));
  }, x);
}

/** The last slice may overlap the one before it, which changes no extreme. */
function folded(x: Value, reducer: Reducer, axis: number): Value {
  const length = sizeOf(x, axis) as number;
  const part = Math.ceil(length / FOLDS);
  return axesFrom(0, FOLDS)
    .map((at) => narrow(x, axis, Math.min(at * part, length - part), part))
    .reduce((a, b) => elementwise(reducer, a, b));
}

/** Gives `combine` integers in the order of `x`, with NaN at the winning end, in place of `x`. */
function onIntegers(x: Value, reducer: Reducer, combine: (keys: Value) => Value): Value {
  const dtype = x.dtype === 'float64' ? 'int64' : 'int32';
  const [least, greatest] = endsOf(dtype);
  // It is its own inverse, and makes a NaN of either end.
  const ordered = (bits: Value): Value =>
    select(less(bits, 0), elementwise('xor', bits, greatest), bits);
  const winner = reducer === 'maximum' ? greatest : least;
  const keys = select(equal(x, x), ordered(bitcast(x, dtype)), winner);
  return bitcast(ordered(combine(keys)), x.dtype);
}
