// Small pieces of arithmetic on rows of tokens.

import type { DType } from '@tensorport/core';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  broadcast,
  convert,
  describe,
  elementwise,
  equal,
  fromSize,
  gather,
  iota,
  less,
  maximum,
  minimum,
  narrow,
  reduce,
  reshape,
  rowsAt,
  scalar,
  scatter,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';

export const and = (...marks: Value[]): Value => marks.reduce((a, b) => elementwise('and', a, b));
export const or = (...marks: Value[]): Value => marks.reduce((a, b) => elementwise('or', a, b));
export const not = (marks: Value): Value => equal(marks, scalar('bool', 0));
export const atLeast = (x: Value, least: Value | number): Value =>
  elementwise('lessOrEqual', least, x);

export function filled(dtype: DType, shape: readonly dims.Dim[], element: number): Value {
  return broadcast(scalar(dtype, element), shape);
}

/** `x` with one more axis at its end, of size 1. */
export function asColumn(x: Value): Value {
  return reshape(x, [...x.shape, 1]);
}

/** An input that holds one number, as a scalar. */
export function numberFrom(x: Value, dtype: DType): Value {
  if (dims.equal(dims.product(x.shape), 1)) return convert(reshape(x, []), dtype);
  throw invalid(`it needs one number where it has ${describe(x)}`);
}

export function checkTokens(name: string, x: Value, dtype: DType = 'int32'): void {
  if (x.dtype !== dtype) throw badFile(`${name} must be ${dtype}, but is ${x.dtype}`);
}

/** The last `count` places along axis 1. */
export function tailOf(x: Value, count: dims.Dim = 1): Value {
  return narrow(x, 1, dims.subtract(sizeOf(x, 1), count), count);
}

/** Rows of tokens, each filled up with `pad` to as many as there are `places`. */
export function paddedTo(places: Value, tokens: Value, pad: number): Value {
  const last = fromSize('int64', dims.subtract(sizeOf(tokens, 1), 1));
  return select(less(last, places), pad, gather(tokens, minimum(places, last), 1));
}

/** `[rows, size]`: whether a row has that token in a place that is `chosen`. Other numbers are passed over. */
export function occurrences(tokens: Value, size: dims.Dim, chosen?: Value): Value {
  const ids = convert(tokens, 'int64');
  const inRange = minimum(maximum(ids, 0), fromSize('int64', dims.subtract(size, 1)));
  const counts = chosen ? and(chosen, equal(ids, inRange)) : equal(ids, inRange);
  const none = filled('int32', [sizeOf(tokens, 0), size], 0);
  const places = rowsAt(none, [iota('int64', ids.shape, 0), inRange]);
  const found = scatter(asRows(none), asRows(places), asRows(convert(counts, 'int32')), 'maximum');
  return less(0, reshape(found, none.shape));
}

/** The token that ends each n-gram of a row, and whether the rest of it is what the row ends in. */
export function ngramEnds(tokens: Value, size: number): [ends: Value, repeats: Value] | undefined {
  const [rows, length] = tokens.shape as [dims.Dim, dims.Dim];
  if (dims.less(length, size)) return undefined;
  const count = dims.subtract(length, size - 1);
  const ends = tailOf(tokens, count);
  if (size === 1) return [ends, filled('bool', ends.shape, 1)];
  const windows = [count, size - 1];
  const heads = gather(tokens, add(iota('int64', windows, 0), iota('int64', windows, 1)), 1);
  const tail = reshape(tailOf(tokens, size - 1), [rows, 1, size - 1]);
  return [ends, reduce(equal(heads, tail), 'minimum', [2])];
}
