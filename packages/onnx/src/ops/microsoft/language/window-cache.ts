// A cache that holds only the latest tokens, from its first row on. When it is full, it drops as many of
// the oldest at once as leave one window.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  divide,
  fromSize,
  iota,
  maximum,
  minimum,
  multiply,
  reshape,
  scalar,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { perEntry, positionsOf, withHeads } from '../../heads.js';
import type { Call } from '../../operator.js';
import { type Step, startsOf, upTo, within } from './decoding.js';
import type { Three } from './masked.js';

/** The step into a longer copy of the cache, since a query may see keys that a later one drops. */
export function windowStep(
  [query, key]: Three,
  past: Value | undefined,
  [lasts, counts]: readonly [Value, Value | undefined],
  total: dims.Dim,
  { attributes, label }: Call<1>,
): Step {
  if (!past) throw badFile('sliding_window_cache needs a past');
  const [length, room] = [sizeOf(query, 2), sizeOf(withHeads(past), 2)];
  if (!dims.equal(sizeOf(key, 2), length)) {
    throw invalid('with sliding_window_cache, the key must have the length of the query');
  }
  const least = counts ? 0 : dims.subtract(length, 1);
  const checked = within(lasts, least, dims.subtract(total, 1), `${label}: seqlens_k`);
  const after = add(perEntry(checked, sizeOf(query, 0)), 1);
  const before = counts
    ? startsOf(after, counts, length, total, label)
    : subtract(after, fromSize('int32', length));
  const evicted = evictedAt(before, room, attributes);
  return {
    capacity: dims.add(room, length),
    first: counts ? 0 : dims.oneIfEqual(total, length),
    isShared: false,
    starts: subtract(before, evicted),
    ends: subtract(after, evicted),
    evicted,
  };
}

/** What stays of the longer copy, once `length` tokens have been added to it. */
export function retained(copy: Value, step: Step, length: dims.Dim, attributes: Attributes): Value {
  const { capacity, ends, evicted = scalar('int32', 0) } = step;
  const room = dims.subtract(capacity, length);
  const firsts = subtract(evictedAt(add(ends, evicted), room, attributes), evicted);
  return upTo(placesFrom(copy, 2, firsts, room), subtract(ends, firsts));
}

/** `count` places from each entry's first on. The last one repeats, and so does a batch of one. */
export function placesFrom(x: Value, axis: 2 | 3, firsts: Value, count: dims.Dim): Value {
  const column = [sizeOf(firsts, 0), 1];
  const upToLast = (places: Value, along: number): Value =>
    minimum(places, fromSize('int32', dims.subtract(sizeOf(x, along), 1)));
  const places = add(reshape(firsts, column), iota('int32', [count], 0));
  return positionsOf(x, axis, upToLast(iota('int32', column, 0), 0), upToLast(places, axis));
}

/** How many of so many `tokens` have left a cache with `room`. */
function evictedAt(tokens: Value, room: dims.Dim, attributes: Attributes): Value {
  const window = attributes.int('local_window_size', -1);
  if (window < 1) throw badFile('sliding_window_cache needs a positive local_window_size');
  if (dims.less(room, window)) {
    throw invalid(`a cache of ${dims.present(room)} cannot hold a window of ${window}`);
  }
  const atOnce = fromSize('int32', dims.add(room, 1 - window));
  return multiply(divide(maximum(subtract(tokens, window), 0), atOnce), atOnce);
}
