// Sums of numbers or of their squares can leave a float's range while the result lies within it. So the
// numbers are first scaled by a power of two, which changes none of their digits.

import type { DType } from '@tensorport/core';
import * as dims from './dim.js';
import {
  add,
  bitcast,
  divide,
  elementwise,
  equal,
  less,
  maximum,
  minimum,
  multiply,
  select,
  sqrt,
  subtract,
} from './elementwise.js';
import { narrow } from './layout.js';
import { scalar, toElement } from './literal.js';
import { countAlong, meanInPlace, reduceInPlace } from './reduce.js';
import { sizeOf, type Value } from './value.js';

const FORMATS = {
  float32: { integer: 'int32', fractionBits: 23n, bias: 127n },
  float64: { integer: 'int64', fractionBits: 52n, bias: 1023n },
} as const;

const formatOf = (dtype: DType) => FORMATS[dtype as keyof typeof FORMATS];

/** The least normal float32 or float64. */
export function leastNormal(dtype: DType): number {
  return 2 ** Number(1n - formatOf(dtype).bias);
}

/** The sum of the magnitudes, which bounds every partial sum. Each of `axes` stays, with a size of 1. */
export function totalMagnitude(x: Value, axes: readonly number[]): Value {
  return reduceInPlace(elementwise('abs', x), 'add', axes);
}

/** The normal power of two that takes `magnitude`, or `floor` if that is more, closest to [1, 2). */
export function scaleFor(magnitude: Value, floor = 0): Value {
  const { integer, fractionBits, bias } = formatOf(magnitude.dtype);
  const least = leastNormal(magnitude.dtype);
  const bounded = minimum(maximum(magnitude, Math.max(floor, least)), 1 / least);
  const field = (exponent: bigint): Value => scalar(integer, toElement(exponent << fractionBits));
  const exponent = elementwise('and', bitcast(bounded, integer), field(2n * bias + 1n));
  return bitcast(subtract(field(2n * bias), exponent), magnitude.dtype);
}

/**
 * What makes room for a sum of `count` numbers up to `magnitude`. It is 1 unless they are huge, and then
 * no less than it must be, for the sake of small numbers that share it.
 */
export function headroomFor(magnitude: Value, count: number): Value {
  const scale = 2 ** -Math.ceil(Math.log2(count));
  return select(
    less(magnitude, 1 / leastNormal(magnitude.dtype)),
    1,
    scalar(magnitude.dtype, scale),
  );
}

/** Each of `axes` stays, with a size of 1. */
export function plainMean(x: Value, axes: readonly number[]): Value {
  const scale = scaleFor(totalMagnitude(x, axes), 1);
  // A Vulkan driver would take a plain factor out of the sum.
  const terms = select(equal(scale, 1), x, multiply(x, scale));
  return divide(reduceInPlace(terms, 'add', axes), multiply(countAlong(x, axes), scale));
}

/** The statistics of `x × scale`. Unless it `centers`, the mean counts as 0. */
type Moments = Record<'scale' | 'mean' | 'centered' | 'variance', Value>;

/** Deviations far below `floor` may vanish. Each of `axes` stays, with a size of 1. */
export function scaledMoments(
  x: Value,
  axes: readonly number[],
  floor: number,
  centers = true,
): Moments {
  const total = totalMagnitude(x, axes);
  const scale = scaleFor(total, floor);
  const scaled = multiply(x, scale);
  const { mean, centered } = centers
    ? lessMean(scaled, axes, multiply(offsetOf(x, axes, total), scale))
    : { mean: scalar(x.dtype, 0), centered: scaled };
  return { scale, mean, centered, variance: meanInPlace(multiply(centered, centered), axes) };
}

function lessMean(
  x: Value,
  axes: readonly number[],
  offset: Value,
): Pick<Moments, 'mean' | 'centered'> {
  const near = subtract(x, offset);
  const rest = meanInPlace(near, axes);
  return { mean: add(offset, rest), centered: subtract(near, rest) };
}

/**
 * The first number if it has about the average magnitude, and otherwise 0. Numbers that are nearly equal
 * lose it exactly, where the rounding of their own mean could exceed their deviation.
 */
function offsetOf(x: Value, axes: readonly number[], total: Value): Value {
  if (axes.some((axis) => dims.equal(sizeOf(x, axis), 0))) return scalar(x.dtype, 0);
  const first = axes.reduce((rest, axis) => narrow(rest, axis, 0, 1), x);
  const magnitude = elementwise('abs', first);
  const guess = multiply(magnitude, countAlong(x, axes));
  const isClose = elementwise(
    'lessOrEqual',
    multiply(maximum(guess, total), 0.99),
    minimum(guess, total),
  );
  return select(elementwise('and', isClose, less(magnitude, Infinity)), first, 0);
}

/** `standard` is `(x - mean) × inverse`, where `inverse` is `1 / sqrt(variance + epsilon)`. */
export function standardize(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  centers: boolean,
): Record<'standard' | 'mean' | 'variance' | 'inverse', Value> {
  const floor = Math.sqrt(Math.abs(epsilon));
  const { scale, mean, centered, variance } = scaledMoments(x, axes, floor, centers);
  const spread = add(variance, multiply(multiply(scale, epsilon), scale));
  const factor = divide(1, sqrt(spread));
  // Huge numbers that are all equal have only epsilon, which the scale takes below the range.
  const isFlat = less(elementwise('abs', spread), epsilon > 0 ? leastNormal(x.dtype) : 0);
  return {
    standard: multiply(centered, select(isFlat, 0, factor)),
    mean: divide(mean, scale),
    variance: divide(divide(variance, scale), scale),
    inverse: select(isFlat, 1 / floor, multiply(factor, scale)),
  };
}
