// Lists of different lengths that lie one after another.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  broadcast,
  check,
  concat,
  convert,
  cumulative,
  describe,
  fromSize,
  gather,
  iota,
  less,
  minimum,
  multiply,
  narrow,
  reshape,
  scalar,
  scatter,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkShape } from '../../expectations.js';

/** Each is an int32 vector. */
export interface Ragged {
  /** For each list, the place of its first item and the place after its last. */
  readonly starts: Value;
  readonly ends: Value;
  /** For each item, its list. It is the number of lists for an item after the last. */
  readonly owners: Value;
}

/** `offsets` has the start of each list among `count` items, and then the end of the last. */
export function raggedOf(offsets: Value, count: dims.Dim, label: string): Ragged {
  if (offsets.shape.length !== 1 || dims.less(sizeOf(offsets, 0), 2)) {
    throw invalid(`it needs a vector of two offsets or more where it has ${describe(offsets)}`);
  }
  const lists = dims.subtract(sizeOf(offsets, 0), 1);
  const require = (x: Value, witness: Value, high: dims.Dim, what: string): Value =>
    check(x, witness, {
      low: 0,
      high,
      problem: `${label}: ${what} must be from {low} to {high}, but is {found}`,
    });
  const given = convert(offsets, 'int32');
  const lengths = subtract(narrow(given, 0, 1, lists), narrow(given, 0, 0, lists));
  const inRange = require(require(given, given, count, 'an offset'), narrow(
    given,
    0,
    0,
    1,
  ), 0, 'the first offset');
  const checked = require(inRange, lengths, count, 'a length');
  const [starts, ends] = [narrow(checked, 0, 0, lists), narrow(checked, 0, 1, lists)];
  const filled = (number: number, length: dims.Dim): Value =>
    broadcast(scalar('int32', number), [length]);
  const marks = scatter(filled(0, dims.add(count, 1)), ends, filled(1, lists), 'add');
  return { starts, ends, owners: cumulative(narrow(marks, 0, 0, count), 'add', 0) };
}

/** The same, for lists that must take up all the items. */
export function requestsOf(offsets: Value, count: dims.Dim, label: string): Ragged {
  const ragged = raggedOf(offsets, count, label);
  const last = narrow(offsets, 0, sizeOf(ragged.ends, 0), 1);
  const problem = `${label}: the last offset must be {low}, but is {found}`;
  return { ...ragged, owners: check(ragged.owners, last, { low: count, high: count, problem }) };
}

/** Reads items by list and place. Negative places lie in the past. */
export type History = (lists: Value, places: Value) => Value;

/** The past is `[lists, length, ...item]`. */
export function historyOf(past: Value, items: Value, { starts }: Ragged): History {
  const length = fromSize('int32', sizeOf(past, 1));
  const earlier = asRows(past, 2);
  const all = concat([earlier, items], 0);
  return (lists, places) => {
    const own = add(gather(starts, lists, 0), fromSize('int32', sizeOf(earlier, 0)));
    const origins = select(less(places, 0), multiply(add(lists, 1), length), own);
    return gather(all, add(origins, places), 0);
  };
}

/** The place of each item in its list. */
export function placesIn({ starts, owners }: Ragged): Value {
  return subtract(iota('int32', owners.shape, 0), gather(starts, owners, 0));
}

/** With one more axis, of size 1. */
export function asColumn(x: Value): Value {
  return reshape(x, [...x.shape, 1]);
}

/** The last `count` items of each list, which are its past in the next call. */
export function latestOf(history: History, { starts, ends }: Ragged, count: number): Value {
  const places = add(asColumn(subtract(ends, starts)), subtract(iota('int32', [count], 0), count));
  return history(asColumn(iota('int32', starts.shape, 0)), places);
}

/** The first items of each list, which a speculative decoder may roll back to. All broadcast to `[lists, capacity]`. */
export function capturesOf(
  { starts, ends }: Ragged,
  counts: Value | undefined,
  attributes: Attributes,
): Record<'requests' | 'places' | 'isCaptured', Value> {
  const capacity = attributes.int('state_update_capacity', 0);
  if (capacity < 0 || capacity > 8)
    throw badFile(`state_update_capacity must be from 0 to 8, but is ${capacity}`);
  if (capacity > 0 !== (counts !== undefined))
    throw badFile('capture_count goes with a positive state_update_capacity');
  checkShape('capture_count', counts, starts.shape);
  const [slots, lengths] = [iota('int32', [capacity], 0), asColumn(subtract(ends, starts))];
  return {
    requests: asColumn(iota('int32', starts.shape, 0)),
    places: minimum(slots, subtract(lengths, 1)),
    isCaptured: less(slots, counts ? minimum(asColumn(counts), lengths) : lengths),
  };
}
