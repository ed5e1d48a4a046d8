// Convolutions on values in ONNX's layout, for the operators that are built on them.

import { badFile, invalid } from '@tensorport/graph';
import { type Dim, equal, equalShapes, format } from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  conv,
  convert,
  sizeOf,
  transpose,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { checkShape } from './expectations.js';
import { channelsLast, type Placement, padSpace, placementOf, spaceOf } from './sliding.js';

/** Conv with all its attributes, in the dtype of `input`, which may be an integer. It pads with 0. */
export function convolve(
  input: Value,
  weights: Value,
  bias: Value | undefined,
  attributes: Attributes,
): Value {
  const space = spaceOf(input);
  const kernel = kernelOf(weights, space.length, attributes);
  const placement = placementOf(space, kernel, attributes, true);
  return correlate(input, weights, bias, countIn(attributes, 'group', 1), placement);
}

/** Correlates `[N, C, ...space]` with `[M, C / groups, ...kernel]`: `[N, M, ...places]`. */
export function correlate(
  input: Value,
  weights: Value,
  bias: Value | undefined,
  groups: number,
  placement: Placement,
): Value {
  checkShape('the bias', bias, [sizeOf(weights, 0)]);
  const filters = transpose(weights, [...axesFrom(2, weights.shape.length - 2), 1, 0]);
  return widened(input, (wide) =>
    channelsLast(wide, (x) => {
      const sums = conv(padSpace(x, 0, placement), convert(filters, x.dtype), groups, placement);
      return bias ? add(sums, convert(bias, x.dtype)) : sums;
    }),
  );
}

/** An attribute that is 1 or more. */
export function countIn(attributes: Attributes, name: string, fallback?: number): number {
  const count = attributes.int(name, fallback);
  if (count >= 1) return count;
  throw badFile(`the attribute "${name}" must be 1 or more, but is ${count}`);
}

/** The spatial sizes of the weights, with which `kernel_shape` must agree. */
export function kernelOf(weights: Value, rank: number, attributes: Attributes): Dim[] {
  const kernel = weights.shape.slice(2);
  if (kernel.length !== rank || kernel.some((size) => equal(size, 0))) {
    throw invalid(
      `the weights must be filters, channels and ${rank} sizes of 1 or more, not ${format(weights.shape)}`,
    );
  }
  const stated = attributes.optionalInts('kernel_shape');
  if (!stated?.length || equalShapes(stated, kernel)) return kernel;
  throw invalid(`kernel_shape is ${format(stated)}, but the weights have ${format(kernel)}`);
}
