import * as dims from '@tensorport/graph/dims';
import {
  add,
  argsort,
  broadcast,
  equal,
  gather,
  less,
  scalar,
  select,
  sizeOf,
  sortKeys,
  type Value,
} from '@tensorport/graph/ir';

/**
 * For each element of `x`, the position of the first equal one in the vector `keys`, or else the length
 * of `keys`. NaN equals NaN. It is a binary search, and keys from the file are sorted once.
 */
export function positionsIn(keys: Value, x: Value): Value {
  const count = dims.exact(sizeOf(keys, 0));
  let low = broadcast(scalar('int64', 0), x.shape);
  if (count === 0) return low;
  const order = argsort(keys);
  const [sorted, wanted] = [gather(sortKeys(keys), order, 0), sortKeys(x)];
  for (let left = count; left > 1; left = Math.ceil(left / 2)) {
    const half = Math.floor(left / 2);
    const isAbove = less(gather(sorted, add(low, half - 1), 0), wanted);
    low = select(isAbove, add(low, half), low);
  }
  return select(equal(gather(sorted, low, 0), wanted), gather(order, low, 0), count);
}
