// Exponentials are taken after the maximum is subtracted, so that they cannot overflow.

import {
  add,
  elementwise,
  exp,
  less,
  log,
  reduceInPlace,
  select,
  subtract,
  type Value,
} from '@tensorport/graph/ir';

/** Each of `axes` stays, with a size of 1. */
export function logSumExp(x: Value, axes: readonly number[]): Value {
  const greatest = reduceInPlace(x, 'maximum', axes);
  // Infinity less itself would be NaN.
  const shift = select(less(elementwise('abs', greatest), Infinity), greatest, 0);
  return add(log(reduceInPlace(exp(subtract(x, shift)), 'add', axes)), shift);
}
