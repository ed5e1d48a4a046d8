import type { DenseKernel } from '@tensorport/core';
import { type Dim, isNumber, product, same } from '../ir/dim.js';
import { elementAt } from '../ir/literal.js';
import { is, operand, sizeOf, type Value } from '../ir/value.js';

/**
 * The input of a layer. If that is a convolution whose kernel can imagine the zeros around its input,
 * this is the input without them, and how many come before it along each axis of space.
 */
export function unpadded(
  layer: Value,
  { mostPaddedTaps = 0 }: Pick<DenseKernel, 'mostPaddedTaps'>,
): { x: Value; before?: readonly Dim[] } {
  const padded = operand(layer, 0);
  const sizes = operand(layer, 1).shape.slice(0, -2);
  if (sizes.length === 0 || !is(padded, 'pad')) return { x: padded };
  const [x, fill] = padded.operands as [Value, Value];
  const taps = product(sizes);
  const fits =
    isNumber(taps) &&
    taps <= mostPaddedTaps &&
    elementAt(fill, []) === 0 &&
    [0, -1].every((axis) => same(sizeOf(x, axis), sizeOf(padded, axis)));
  return fits ? { x, before: padded.operation.before.slice(1, -1) } : { x: padded };
}
