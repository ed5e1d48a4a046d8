// Gauss-Jordan elimination with partial pivoting, as a scan over the columns.

import * as dims from '@tensorport/graph/dims';
import {
  concat,
  convert,
  divide,
  equal,
  iota,
  multiply,
  narrow,
  reshape,
  scan,
  select,
  sizeOf,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { orderOf, pick, pivotOf } from '../elimination.js';
import { checkFloats } from '../expectations.js';
import { operator } from '../operator.js';

export const Inverse = operator(1, ({ inputs: [input] }) => {
  checkFloats(input);
  const order = orderOf(input);
  if (order === 0) return input;
  const count = dims.product(input.shape.slice(0, -2));
  const shape = [count, order, order];
  return widened(input, (x) => {
    const identity = convert(equal(iota('int64', shape, 1), iota('int64', shape, 2)), x.dtype);
    const initial = reshape(concat([reshape(x, shape), identity], 2), [count, 2 * order * order]);
    const columns = iota('int32', [order, count, 1], 0);
    const states = scan(columns, initial, [], (state, column) => eliminate(state, column, order));
    const last = reshape(narrow(states, 0, order - 1, 1), [count, order, 2 * order]);
    return reshape(narrow(last, 2, order, order), x.shape);
  });
});

/** Leaves only a 1 in one column. Each row of `state` is a matrix beside what becomes its inverse. */
function eliminate(state: Value, column: Value, order: number): Value {
  const count = sizeOf(state, 0);
  const matrix = reshape(state, [count, order, 2 * order]);
  const step = reshape(convert(column, 'int64'), [count, 1, 1]);
  const { rows, best, pivotRow, pivot } = pivotOf(matrix, step);
  const unitRow = divide(pivotRow, pivot);
  const swapped = select(equal(rows, best), pick(matrix, 1, step), matrix);
  const cleared = subtract(swapped, multiply(pick(swapped, 2, step), unitRow));
  return reshape(select(equal(rows, step), unitRow, cleared), state.shape);
}
