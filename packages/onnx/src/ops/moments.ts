// Normalization by a tensor's own statistics, which are taken in float32 or wider.

import { badFile } from '../errors.js';
import { add, convert, divide, multiply, sqrt, subtract } from '../ir/elementwise.js';
import { broadcast } from '../ir/layout.js';
import { meanInPlace } from '../ir/reduce.js';
import { isFloat, type Value } from '../ir/value.js';

/** `x` in a dtype whose sums lose little. */
export function wideFloat(x: Value): Value {
  if (!isFloat(x.dtype)) throw badFile(`it cannot take ${x.dtype}`);
  return x.dtype === 'float64' ? x : convert(x, 'float32');
}

/** The mean and the variance, in which each of `axes` has a size of 1, and `x` less its mean. */
export function momentsOf(
  x: Value,
  axes: readonly number[],
): Record<'mean' | 'variance' | 'centered', Value> {
  const wide = wideFloat(x);
  const mean = meanInPlace(wide, axes);
  const centered = subtract(wide, mean);
  return { mean, variance: meanInPlace(multiply(centered, centered), axes), centered };
}

/** The result in the dtype of `x`, then the mean and the inverse deviation, which stay wide. */
export function layerNorm(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  scale?: Value,
  bias?: Value,
): [y: Value, mean: Value, inverse: Value] {
  const { mean, variance, centered } = momentsOf(x, axes);
  const inverse = divide(1, sqrt(add(variance, epsilon)));
  const standard = convert(multiply(centered, inverse), x.dtype);
  const scaled = scale ? multiply(standard, broadcast(scale, x.shape)) : standard;
  return [bias ? add(scaled, broadcast(bias, x.shape)) : scaled, mean, inverse];
}

/** The result in the dtype of `scale`, then the inverse root mean square, which stays wide. */
export function rmsNorm(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  scale: Value,
): [y: Value, inverse: Value] {
  const wide = wideFloat(x);
  const inverse = divide(1, sqrt(add(meanInPlace(multiply(wide, wide), axes), epsilon)));
  const standard = convert(multiply(wide, inverse), scale.dtype);
  return [multiply(standard, broadcast(scale, x.shape)), inverse];
}
