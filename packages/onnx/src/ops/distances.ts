import {
  add,
  convert,
  dot,
  maximum,
  multiply,
  reduce,
  reduceInPlace,
  transpose,
  type Value,
} from '@tensorport/graph/ir';

/**
 * The squared distance of each row of `a` from each row of `b`. It comes from a matrix product, whose terms
 * cancel for rows that lie close together, and so is worked out in float64.
 */
export function squaredDistances(a: Value, b: Value): Value {
  const [x, y] = [convert(a, 'float64'), convert(b, 'float64')];
  const products = dot(x, transpose(y, [1, 0]));
  const partial = add(multiply(products, -2), reduceInPlace(multiply(x, x), 'add', [1]));
  return convert(maximum(add(partial, reduce(multiply(y, y), 'add', [1])), 0), a.dtype);
}
