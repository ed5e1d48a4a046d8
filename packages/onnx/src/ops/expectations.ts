// What operators ask of the dtypes and shapes of their inputs.

import { badFile, invalid } from '@tensorport/graph';
import { type Dim, equalShapes, format } from '@tensorport/graph/dims';
import { isFloat, type Value } from '@tensorport/graph/ir';

/** Throws unless all that are given are floats of one dtype. */
export function checkFloats(first: Value, ...rest: readonly (Value | undefined)[]): void {
  if (!isFloat(first.dtype)) throw badFile(`it cannot take ${first.dtype}`);
  const other = rest.find((given) => given && given.dtype !== first.dtype);
  if (other) throw badFile(`it mixes ${first.dtype} and ${other.dtype}`);
}

/** An input that an operator needs, though it follows some that are optional. */
export function requiredIn(inputs: readonly (Value | undefined)[], position: number): Value {
  const input = inputs[position];
  if (input) return input;
  throw badFile(`it lacks input ${position}`);
}

/** Throws if `x` is given and has another shape. */
export function checkShape(name: string, x: Value | undefined, shape: readonly Dim[]): void {
  if (!x || equalShapes(x.shape, shape)) return;
  throw invalid(`${name} must have the shape ${format(shape)}, not ${format(x.shape)}`);
}

export function checkRank(name: string, x: Value, rank: number): void {
  if (x.shape.length === rank) return;
  throw invalid(`${name} must have ${rank} axes, but has the shape ${format(x.shape)}`);
}
