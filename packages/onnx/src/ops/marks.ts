// What operators share whose output is as long as the number of elements that pass a test. One stage
// counts those, and the next takes the count as a size.

import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  convert,
  cumulative,
  divide,
  fromSize,
  iota,
  narrow,
  reduce,
  scalar,
  scatter,
  select,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { operator } from './operator.js';
import { asRows, wrapped } from './positions.js';

/** The part of a node that counts nonzero elements. */
export const count = operator(1, ({ inputs: [x] }) =>
  reduce(marksOf(x), 'add', axesFrom(0, x.shape.length)),
);

/** 1 where `x` is not zero, and 0 elsewhere. */
export function marksOf(x: Value): Value {
  return convert(convert(x, 'bool'), 'int64');
}

/** The flat positions of the nonzero elements, of which there are `total`. */
export function positionsOfMarks(x: Value, total: dims.Dim): Value {
  const zeros = (length: dims.Dim): Value => broadcast(scalar('int64', 0), [length]);
  if (dims.equal(total, 0)) return zeros(0);
  const isMarked = asRows(convert(x, 'bool'));
  const ranks = subtract(cumulative(marksOf(isMarked), 'add', 0), 1);
  // One place past the end takes all the others.
  const places = select(isMarked, ranks, fromSize('int64', total));
  const all = iota('int64', isMarked.shape, 0);
  return narrow(scatter(zeros(dims.add(total, 1)), places, all, 'replace'), 0, 0, total);
}

/** For each axis of `shape`, the coordinates of these flat positions. */
export function coordinatesOf(flat: Value, shape: readonly dims.Dim[]): Value[] {
  const inner: Value[] = [];
  let rest = flat;
  for (const size of shape.slice(1).reverse()) {
    const length = fromSize('int64', dims.max(size, 1));
    inner.unshift(wrapped(rest, length));
    rest = divide(rest, length);
  }
  return [rest, ...inner];
}
