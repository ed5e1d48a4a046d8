// Vectors with an entry for each feature, which is the last axis.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { add, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import { layerNorm, wideFloat } from '../moments.js';

/** The default of the normalizations. */
export const EPSILON = 1e-12;

export function perFeature(vector: Value, x: Value): Value {
  const expected = x.shape.slice(-1);
  if (dims.equalShapes(vector.shape, expected) && expected.length === 1) return vector;
  throw invalid(
    `it needs one number for each feature of ${dims.format(x.shape)}, but has ${dims.format(vector.shape)}`,
  );
}

export function withBias(x: Value, bias: Value | undefined): Value {
  return bias ? add(x, perFeature(bias, x)) : x;
}

/** The layer normalization of each position's features. */
export function normalized(
  sum: Value,
  scale: Value,
  shift: Value | undefined,
  attributes: Attributes,
): ReturnType<typeof layerNorm> {
  const epsilon = attributes.float('epsilon', EPSILON);
  return layerNorm(
    sum,
    lastAxis(sum),
    epsilon,
    wideFeatures(scale, sum),
    shift && wideFeatures(shift, sum),
  );
}

export function wideFeatures(vector: Value, x: Value): Value {
  return wideFloat(perFeature(vector, x));
}

export function lastAxis({ shape }: Value): number[] {
  return [shape.length - 1];
}
