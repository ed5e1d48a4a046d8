// What decoders share whose entries each have their own length.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  cacheUpdate,
  check,
  describe,
  fromSize,
  iota,
  less,
  multiply,
  narrow,
  reshape,
  select,
  sizeOf,
  slice,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { checkShape } from '../../expectations.js';
import { perEntry, splitHeads, withHeads } from '../../heads.js';
import type { Call } from '../../operator.js';
import { anglesAt, countedFrom, rotate, widthOf } from '../../rotation.js';
import { sharing } from '../../sharing.js';
import type { Three } from './masked.js';
import { isOn } from './switches.js';

/** How the tokens of one call lie in the cache. */
export interface Step {
  /** The length of the present. A cache may come with room for tokens that are still to come. */
  readonly capacity: dims.Dim;
  /** 1 if nothing comes before the queries, else 0. Each entry of such a prompt may end in padding. */
  readonly first: dims.Dim;
  /** Whether another layer has put these tokens into the cache, so that no key or value is new. */
  readonly isShared: boolean;
  /** For each entry, the place of its first query and the number of its keys. */
  readonly starts: Value;
  readonly ends: Value;
  /** Set if the cache holds only a window: how many of each entry's tokens have left it. */
  readonly evicted?: Value;
}

const sharedSteps = sharing<Step>();
const sharedPlaces = sharing<Value>();

/** Asking this makes a trace serve only prompts, or only what follows them. */
export function isFirst({ first }: Step): boolean {
  return dims.equal(first, 1);
}

/** The query, the key and the value. The first input may hold all three. */
export function projections({ inputs: [q, k, v], attributes }: Call<1>): Three {
  const [heads, shared] = [attributes.int('num_heads'), attributes.int('kv_num_heads')];
  if (heads < 1 || shared < 1) throw badFile('it must have one head or more');
  if (k && v) {
    const [key, value] = [splitHeads(k, shared), splitHeads(v, shared)];
    checkShape('the value, in heads,', value, key.shape);
    return [splitHeads(q, heads), key, value];
  }
  if (k || v) throw badFile('it has only one of key and value');
  const all = splitHeads(q, heads + 2 * shared);
  return [
    narrow(all, 1, 0, heads),
    narrow(all, 1, heads, shared),
    narrow(all, 1, heads + shared, shared),
  ];
}

export function stepOf(
  query: Value,
  key: Value,
  past: Value | undefined,
  lasts: Value,
  total: dims.Dim,
  label: string,
): Step {
  const [length, added] = [sizeOf(query, 2), sizeOf(key, 2)];
  const stored = past ? sizeOf(withHeads(past), 2) : 0;
  const isShared = !dims.equal(added, length);
  if (isShared && !dims.equal(added, 0)) {
    throw invalid(
      `the key must have the query's length of ${dims.present(length)}, or 0 if the cache is shared, but has ${dims.present(added)}`,
    );
  }
  if (isShared && dims.less(stored, total)) {
    throw invalid(
      `with no new keys, the past must hold all ${dims.present(total)} tokens, but holds ${dims.present(stored)}`,
    );
  }
  if (dims.less(total, length)) {
    throw invalid(`${dims.present(length)} new tokens exceed the total of ${dims.present(total)}`);
  }
  const batch = sizeOf(query, 0);
  return sharedSteps([lasts, batch, length, added, stored, total], () => {
    const capacity = dims.max(total, stored);
    const first = dims.oneIfEqual(total, length);
    const least = dims.choose(first, 0, dims.subtract(length, 1));
    const most = dims.subtract(dims.min(capacity, dims.add(stored, added)), 1);
    const ends = add(perEntry(within(lasts, least, most, `${label}: seqlens_k`), batch), 1);
    const behind = subtract(ends, fromSize('int32', length));
    const starts = multiply(behind, fromSize('int32', dims.subtract(1, first)));
    return { capacity, first, isShared, starts, ends };
  });
}

/** The step of a chunk in which only so many of each entry's tokens are not padding. */
export function chunkStep(
  [query, key]: Three,
  past: Value | undefined,
  [lasts, counts]: readonly [Value, Value],
  total: dims.Dim,
  label: string,
): Step {
  const length = sizeOf(query, 2);
  if (!past || !dims.equal(sizeOf(key, 2), length)) {
    throw invalid('query_seqlens needs a past, and a key of the length of the query');
  }
  const stored = sizeOf(withHeads(past), 2);
  const capacity = dims.max(total, stored);
  const ends = add(
    perEntry(within(lasts, 0, dims.subtract(total, 1), `${label}: seqlens_k`), sizeOf(query, 0)),
    1,
  );
  const most = dims.min(stored, dims.subtract(capacity, length));
  return {
    capacity,
    first: 0,
    isShared: false,
    starts: startsOf(ends, counts, length, most, label),
    ends,
  };
}

/** How many tokens, up to `most`, each entry had before the `counts` that a chunk adds. */
export function startsOf(
  ends: Value,
  counts: Value,
  length: dims.Dim,
  most: dims.Dim,
  label: string,
): Value {
  const added = perEntry(within(counts, 0, length, `${label}: query_seqlens`), sizeOf(ends, 0));
  return within(subtract(ends, added), 0, most, `${label}: the length of the past`);
}

/** `x`, on the condition that its elements lie in a range. */
export function within(x: Value, low: dims.Dim, high: dims.Dim, name: string): Value {
  return check(x, x, {
    low,
    high,
    problem: `${name} must be from {low} to {high}, but is {found}`,
  });
}

/** What turns the queries and the new keys. */
export function rotation(
  { attributes, label }: Call<1>,
  [cosines, sines, given]: readonly (Value | undefined)[],
  step: Step,
  length: dims.Dim,
): (x: Value) => Value {
  const isInterleaved = isOn(attributes, 'rotary_interleaved');
  if (!isOn(attributes, 'do_rotary')) return (x) => x;
  if (!cosines || !sines) throw badFile('do_rotary needs cos_cache and sin_cache');
  const places = sharedPlaces([step, given, length], () => placesOf(given, step, length));
  const angles = anglesAt(places, [cosines, sines], label);
  return (x) => rotate(x, angles, widthOf(cosines), isInterleaved);
}

/** The queries' positions. In a first prompt, every entry counts on from the very first one given. */
function placesOf(given: Value | undefined, step: Step, length: dims.Dim): Value {
  const { evicted } = step;
  const starts = evicted ? add(step.starts, evicted) : step.starts;
  const batch = sizeOf(starts, 0);
  if (!given) return add(reshape(starts, [batch, 1]), iota('int32', [length], 0));
  const shape = [batch, length];
  const fits = given.shape.length === 2 && dims.equal(sizeOf(given, 0), batch);
  if (!fits || dims.less(sizeOf(given, 1), length)) {
    throw invalid(
      `position_ids must have the shape ${dims.format(shape)}, not ${dims.format(given.shape)}`,
    );
  }
  if (shape.includes(0)) return slice(given, [0, 0], shape);
  if (isFirst(step)) return countedFrom(slice(given, [0, 0], [1, 1]), length);
  if (dims.equal(sizeOf(given, 1), length)) return given;
  // onnxruntime reads a wider tensor as one list.
  return reshape(narrow(asRows(given), 0, 0, dims.product(shape)), shape);
}

/** The keys or the values of every token so far. */
export function present(past: Value | undefined, rows: Value, step: Step): Value {
  if (past && !dims.equalShapes(withHeads(past).shape.with(2, 0), rows.shape.with(2, 0))) {
    throw invalid(`a past of ${describe(past)} does not go with new rows of ${describe(rows)}`);
  }
  if (past && step.isShared) return upTo(past, step.ends);
  if (past && past.dtype !== rows.dtype) throw badFile(`it mixes ${past.dtype} and ${rows.dtype}`);
  return cacheUpdate(past ?? narrow(rows, 2, 0, 0), rows, step.starts, step.capacity);
}

/** Each entry's rows up to its end, then zeros. */
export function upTo(cache: Value, ends: Value): Value {
  return select(less(iota('int32', [sizeOf(cache, 2), 1], 0), ends), cache, 0);
}
