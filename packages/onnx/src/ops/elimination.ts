// What Gaussian elimination needs to clear a column of each of `[count, rows, columns]`.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  describe,
  elementwise,
  equal,
  iota,
  less,
  reduceInPlace,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { positionOf } from './extreme.js';

/** The order of square matrices, which the trace holds to. */
export function orderOf(x: Value): number {
  if (x.shape.length >= 2 && dims.equal(sizeOf(x, -1), sizeOf(x, -2))) {
    return dims.exact(sizeOf(x, -1));
  }
  throw invalid(`it needs square matrices where it has ${describe(x)}`);
}

/** The row or the column of each matrix at that matrix's `position`. */
export function pick(x: Value, axis: number, position: Value): Value {
  return reduceInPlace(select(equal(iota('int64', x.shape, axis), position), x, 0), 'add', [axis]);
}

/** The largest element of column `step` from the diagonal down, with its row and where that is. */
export function pivotOf(
  matrix: Value,
  step: Value,
): Record<'rows' | 'best' | 'pivotRow' | 'pivot', Value> {
  const rows = iota('int64', matrix.shape.with(2, 1), 1);
  const magnitudes = elementwise('abs', pick(matrix, 2, step));
  const best = positionOf('maximum', select(less(rows, step), -1, magnitudes), 1);
  const pivotRow = pick(matrix, 1, best);
  return { rows, best, pivotRow, pivot: pick(pivotRow, 2, step) };
}
