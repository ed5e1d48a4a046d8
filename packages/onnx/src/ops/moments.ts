// Normalization by a tensor's own statistics, which are taken in float32 or wider.

import { badFile } from '@tensorport/graph';
import {
  add,
  broadcast,
  convert,
  isFloat,
  multiply,
  normalization,
  standardize,
  type Value,
} from '@tensorport/graph/ir';

/** `x` in a dtype whose sums lose little. */
export function wideFloat(x: Value): Value {
  if (!isFloat(x.dtype)) throw badFile(`it cannot take ${x.dtype}`);
  return x.dtype === 'float64' ? x : convert(x, 'float32');
}

/** Like `standardize`, but in a form that a kernel can take if it suits one. */
function standardized(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  centers: boolean,
): ReturnType<typeof standardize> {
  const wide = wideFloat(x);
  const plain = standardize(wide, axes, epsilon, centers);
  const isAlongRows = axes.join() === `${x.shape.length - 1}`;
  const fused = isAlongRows ? normalization(wide, epsilon, centers) : undefined;
  return { ...plain, standard: fused ?? plain.standard };
}

/** The result in the dtype of `x`, then the mean and the inverse deviation, which stay wide. */
export function layerNorm(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  scale?: Value,
  bias?: Value,
): [y: Value, mean: Value, inverse: Value] {
  const { standard, mean, inverse } = standardized(x, axes, epsilon, true);
  const y = convert(standard, x.dtype);
  const scaled = scale ? multiply(y, broadcast(scale, x.shape)) : y;
  return [bias ? add(scaled, broadcast(bias, x.shape)) : scaled, mean, inverse];
}

/** The result in the dtype of `scale`, then the inverse root mean square, which stays wide. */
export function rmsNorm(
  x: Value,
  axes: readonly number[],
  epsilon: number,
  scale: Value,
): [y: Value, inverse: Value] {
  const { standard, inverse } = standardized(x, axes, epsilon, false);
  return [multiply(convert(standard, scale.dtype), broadcast(scale, x.shape)), inverse];
}
