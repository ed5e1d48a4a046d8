// Vectors with an entry for each feature, which is the last axis.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { add, type Value } from '@tensorport/graph/ir';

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
