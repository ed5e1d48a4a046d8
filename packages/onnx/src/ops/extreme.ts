import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  elementwise,
  equal,
  fromSize,
  iota,
  isFloat,
  reduceInPlace,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';

/** Where the greatest or the least element lies along `axis`, which stays. NaN wins, as in NumPy. */
export function positionOf(
  extreme: 'maximum' | 'minimum',
  x: Value,
  axis: number,
  tie: 'first' | 'last' = 'first',
): Value {
  const size = sizeOf(x, axis);
  if (dims.equal(size, 0)) throw invalid(`axis ${axis} is empty, so it has no ${extreme}`);
  const isBest = equal(x, reduceInPlace(x, extreme, [axis]));
  const wins = isFloat(x.dtype) ? elementwise('or', isBest, elementwise('notEqual', x, x)) : isBest;
  const farEnd = fromSize('int64', tie === 'first' ? dims.subtract(size, 1) : 0);
  const candidates = select(wins, iota('int64', x.shape, axis), farEnd);
  return reduceInPlace(candidates, tie === 'first' ? 'minimum' : 'maximum', [axis]);
}
