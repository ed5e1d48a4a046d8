// What the attention operators share. A tensor with heads is `[batch, heads, length, size]`.

import type { DType } from '@tensorport/core';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  concat,
  convert,
  describe,
  divide,
  dot,
  elementwise,
  exp,
  gatherPoints,
  iota,
  isFloat,
  maximum,
  multiply,
  reduceInPlace,
  reshape,
  select,
  sizeOf,
  softmax,
  subtract,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { workingFloat } from './rounding.js';

/** The least finite number of each dtype that scores can have. */
export const LOWEST = { float32: -3.4028234663852886e38, float64: -Number.MAX_VALUE };

/** Everything that broadcasts does so against the scores: `[batch, heads, queries, keys]`. */
interface Attending {
  /** Default: one over the root of the head size. */
  readonly scale?: number | undefined;
  /** If positive, scores approach it smoothly and never pass it. */
  readonly softcap?: number;
  /** Each is added to the scores, or if it is bool says which keys a query sees. */
  readonly masks?: readonly (Value | undefined)[];
  /** The score of one more key, whose value is zero. */
  readonly sink?: Value | undefined;
  /** Whether a query whose scores are all -Infinity gives NaN, as a plain softmax does. */
  readonly isPlain?: boolean;
  /** The dtype of the softmax, if that is to be wider than float32. */
  readonly precision?: DType;
}

export interface Attended {
  readonly output: Value;
  /** The scores when scaled, capped and masked, and then the weights. */
  readonly stages: readonly [Value, Value, Value, Value];
}

/** Scaled dot-product attention. Several heads of the query may share one of the key and value. */
export function attend(query: Value, key: Value, value: Value, how: Attending): Attended {
  const { softcap = 0, masks = [], sink, isPlain, precision = 'float32' } = how;
  const scores = scoresOf(query, key, how.scale);
  const capped =
    softcap > 0 ? multiply(elementwise('tanh', divide(scores, softcap)), softcap) : scores;
  const masked = masks.reduce(applyMask, capped);
  const wide = precision === 'float64' ? convert(masked, precision) : masked;
  const weights = isPlain ? softmax(wide, [3]) : weightsOf(wide, sink);
  if (value.dtype !== query.dtype) throw badFile(`it mixes ${query.dtype} and ${value.dtype}`);
  return { output: weigh(weights, value), stages: [scores, capped, masked, weights] };
}

/** The scaled products of queries and keys, in float32 or wider. */
export function scoresOf(query: Value, key: Value, scale: number | undefined): Value {
  if (!isFloat(query.dtype)) throw badFile(`it cannot take ${query.dtype}`);
  if (key.dtype !== query.dtype) throw badFile(`it mixes ${query.dtype} and ${key.dtype}`);
  const keys = transpose(withHeads(key), [0, 1, 3, 2]);
  const products = groupedProduct(convert(withHeads(query), workingFloat(query.dtype)), keys);
  return multiply(products, scale ?? 1 / Math.sqrt(dims.exact(sizeOf(query, 3))));
}

function applyMask(scores: Value, mask: Value | undefined): Value {
  if (!mask) return scores;
  if (mask.dtype === 'bool') return select(broadcast(mask, scores.shape), scores, -Infinity);
  return add(scores, broadcast(convert(mask, scores.dtype), scores.shape));
}

/** The softmax over the keys. A query that sees no key gives each a weight of zero. */
export function weightsOf(scores: Value, sink?: Value): Value {
  const floor = sink ? convert(sink, scores.dtype) : LOWEST[workingFloat(scores.dtype)];
  const peak = maximum(reduceInPlace(scores, 'maximum', [3]), floor);
  const powers = exp(subtract(scores, peak));
  const total = reduceInPlace(powers, 'add', [3]);
  // The peak's own power is 1, so only an empty row sums to less.
  return divide(powers, sink ? add(total, exp(subtract(floor, peak))) : maximum(total, 1));
}

/** The weighted sums of the values, in their dtype. */
export function weigh(weights: Value, value: Value): Value {
  const wide = convert(weights, workingFloat(value.dtype));
  return convert(groupedProduct(wide, withHeads(value)), value.dtype);
}

/** The heads of `a` that share one of `b` become rows of one product, so `b` is never repeated. */
function groupedProduct(a: Value, given: Value): Value {
  const b = convert(given, a.dtype);
  const [batch, heads, ...matrix] = a.shape as [dims.Dim, dims.Dim, ...dims.Dim[]];
  if (!dims.equal(batch, sizeOf(b, 0))) {
    throw invalid(
      `the batch sizes ${dims.present(batch)} and ${dims.present(sizeOf(b, 0))} differ`,
    );
  }
  if (dims.equal(heads, sizeOf(b, 1))) return dot(a, b);
  const groups = dims.exact(sizeOf(b, 1));
  const product = dot(reshape(a, [batch, groups, shareOf(heads, groups), ...matrix]), b);
  return reshape(product, [batch, heads, ...product.shape.slice(3)]);
}

/** What each of `heads` gets of `total`. */
export function shareOf(total: dims.Dim, heads: number): number {
  const count = dims.exact(total);
  if (heads > 0 && count % heads === 0) return count / heads;
  throw invalid(`a size of ${count} does not divide among ${heads} heads`);
}

export function withHeads(x: Value): Value {
  if (x.shape.length === 4) return x;
  throw invalid(`it needs [batch, heads, length, size] where it has ${describe(x)}`);
}

/** From `[batch, length, heads * size]`. */
export function splitHeads(x: Value, heads: number): Value {
  if (x.shape.length !== 3) {
    throw invalid(`it needs [batch, length, features] where it has ${describe(x)}`);
  }
  const split = reshape(x, [...x.shape.slice(0, 2), heads, shareOf(sizeOf(x, 2), heads)]);
  return transpose(split, [0, 2, 1, 3]);
}

export function mergeHeads(x: Value): Value {
  const features = dims.multiply(sizeOf(x, 1), sizeOf(x, 3));
  return reshape(transpose(x, [0, 2, 1, 3]), [sizeOf(x, 0), sizeOf(x, 2), features]);
}

/** The keys or the values of earlier calls, and then those of this one. */
export function afterPast(past: Value | undefined, x: Value): Value {
  return past ? concat([withHeads(past), x], 2) : x;
}

/** Along an axis of positions, what `entries` of the batch have at `places`. Both broadcast to `[batch, length]`. */
export function positionsOf(x: Value, axis: 2 | 3, entries: Value, places: Value): Value {
  const order = [0, axis, 1, axis === 2 ? 3 : 2];
  const picked = gatherPoints(transpose(x, order), [entries, places]);
  return transpose(
    picked,
    axesFrom(0, 4).map((own) => order.indexOf(own)),
  );
}

/** One integer for each entry of the batch, as an int32 that broadcasts against the scores. */
export function perEntry(integers: Value, batch: dims.Dim): Value {
  return reshape(convert(integers, 'int32'), [batch, 1, 1, 1]);
}

/** The place of each key, which broadcasts against the scores. */
export function keyPlaces(key: Value): Value {
  return iota('int32', [sizeOf(key, 2)], 0);
}

/**
 * Which keys lie at most `before` places before a query and `after` places after it. The first query
 * is at `offset`, and a negative bound is none.
 */
export function band(
  query: Value,
  key: Value,
  offset: Value,
  before: number,
  after: number,
): Value | undefined {
  return around(key, add(iota('int32', [sizeOf(query, 2), 1], 0), offset), before, after);
}

/** The same, for queries at any `places`. */
export function around(
  key: Value,
  places: Value,
  before: number,
  after: number,
): Value | undefined {
  const lead = subtract(keyPlaces(key), places);
  const bounded = (bound: number): number => Math.min(bound, 2 ** 31 - 1);
  const early = before < 0 ? undefined : elementwise('lessOrEqual', 0 - bounded(before), lead);
  const late = after < 0 ? undefined : elementwise('lessOrEqual', lead, bounded(after));
  return early && late ? elementwise('and', early, late) : (early ?? late);
}
