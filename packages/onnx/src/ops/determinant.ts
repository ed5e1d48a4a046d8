// Gaussian elimination with partial pivoting, as a scan over the columns.

import * as dims from '@tensorport/graph/dims';
import {
  broadcast,
  concat,
  convert,
  divide,
  elementwise,
  equal,
  iota,
  multiply,
  narrow,
  pad,
  reshape,
  scalar,
  scan,
  select,
  sizeOf,
  slice,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { orderOf, pick, pivotOf } from './elimination.js';
import { operator } from './operator.js';

export const Det = operator(1, ({ inputs: [input] }) => {
  const order = orderOf(input);
  const batch = input.shape.slice(0, -2);
  if (order === 0) return broadcast(scalar(input.dtype, 1), batch);
  const [count, area] = [dims.product(batch), order * order];
  return widened(input, (x) => {
    const initial = pad(reshape(x, [count, area]), scalar(x.dtype, 1), [0, 0], [0, 1]);
    const columns = iota('int32', [order, count, 1], 0);
    const states = scan(columns, initial, [], (state, column) => eliminate(state, column, order));
    return reshape(slice(states, [order - 1, 0, area], [1, count, 1]), batch);
  });
});

/** Clears one column. Each row of `state` is a matrix, and then the product of its pivots so far. */
function eliminate(state: Value, column: Value, order: number): Value {
  const [count, area] = [sizeOf(state, 0), order * order];
  const matrix = reshape(narrow(state, 1, 0, area), [count, order, order]);
  const step = reshape(convert(column, 'int64'), [count, 1, 1]);
  const { rows, best, pivotRow, pivot } = pivotOf(matrix, step);
  // Half of a swap is enough, because no later step reads this step's row.
  const swapped = select(equal(rows, best), pick(matrix, 1, step), matrix);
  const factors = divide(pick(swapped, 2, step), select(equal(pivot, 0), 1, pivot));
  const cleared = subtract(swapped, multiply(factors, pivotRow));

  const signed = select(equal(best, step), pivot, elementwise('negate', pivot));
  const product = multiply(narrow(state, 1, area, 1), reshape(signed, [count, 1]));
  return concat([reshape(cleared, [count, area]), product], 1);
}
