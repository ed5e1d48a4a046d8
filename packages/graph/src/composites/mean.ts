import { reshape } from '../ir/layout.js';
import { shapeInPlace } from '../ir/reduce.js';
import { plainMean } from '../ir/statistics.js';
import { make, operand, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

/** The node of `scaledMean`. */
export const MEAN = new Composite<{ readonly axes: readonly number[] }>({
  expand: (node, { axes }) => reshape(plainMean(operand(node), axes), node.shape),
  call: ({ operands, dtype, shape }, { axes }, { takesSteps }) =>
    takesSteps ? make({ kind: 'mean', axes }, operands, dtype, shape) : undefined,
});

/** The mean of float32 or float64 along `axes`, which the result lacks. Its sum cannot overflow. */
export function scaledMean(x: Value, axes: readonly number[]): Value {
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  return axes.length > 0 ? MEAN.make({ axes }, [x], { dtype: x.dtype, shape }) : x;
}

/** Like `scaledMean`, but each of `axes` stays, with a size of 1. */
export function scaledMeanInPlace(x: Value, axes: readonly number[]): Value {
  return reshape(scaledMean(x, axes), shapeInPlace(x, axes));
}
