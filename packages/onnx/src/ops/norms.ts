import {
  divide,
  elementwise,
  less,
  multiply,
  reduceInPlace,
  scaleFor,
  select,
  sqrt,
  totalMagnitude,
  type Value,
} from '@tensorport/graph/ir';

/** `x` times a power of two, such that its norm for a `p` of 1 or 2 is within range, and that norm. */
export function scaledNorm(
  x: Value,
  axes: readonly number[],
  p: 1 | 2,
): Record<'scale' | 'scaled' | 'norm', Value> {
  const scale = scaleFor(totalMagnitude(x, axes));
  const scaled = multiply(x, scale);
  const norm =
    p === 1
      ? totalMagnitude(scaled, axes)
      : sqrt(reduceInPlace(multiply(scaled, scaled), 'add', axes));
  return { scale, scaled, norm };
}

/** The `p`-norm, which leaves the range only where it must. Each of `axes` stays, with a size of 1. */
export function lpNorm(x: Value, axes: readonly number[], p: number): Value {
  if (p === 1) return totalMagnitude(x, axes);
  if (p === 2) {
    const { scale, norm } = scaledNorm(x, axes, p);
    return divide(norm, scale);
  }
  // Only 1 stays in range under any power, so the greatest magnitude becomes just that.
  const magnitudes = elementwise('abs', x);
  const greatest = reduceInPlace(magnitudes, 'maximum', axes);
  const unit = select(elementwise('and', less(0, greatest), less(greatest, Infinity)), greatest, 1);
  const total = reduceInPlace(elementwise('power', divide(magnitudes, unit), p), 'add', axes);
  return multiply(elementwise('power', total, 1 / p), unit);
}
