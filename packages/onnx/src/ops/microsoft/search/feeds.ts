// What the decoder is given from one step to the next.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  concat,
  describe,
  fromSize,
  iota,
  reshape,
  scalar,
  sizeOf,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { axisIn } from '../../arguments.js';
import { type Operator, operator } from '../../operator.js';
import { rowsFrom } from './prompts.js';
import { filled, tailOf } from './tokens.js';
import { part } from './wiring.js';

export const lastToken = part(
  'lastToken',
  { reads: ['tokens'], writes: ['ids'] },
  ({ tokens }) => ({
    ids: tailOf(tokens),
  }),
);

export const nextFeeds = part(
  'nextFeeds',
  { reads: ['mask', 'nextPosition'], writes: ['positions', 'mask', 'nextPosition'] },
  ({ mask, nextPosition }) => ({
    positions: nextPosition,
    mask: concat([mask, filled('int32', [sizeOf(mask, 0), 1], 1)], 1),
    nextPosition: add(nextPosition, 1),
  }),
);

/** The caches themselves follow their beams, so each beam finds its past in its own row. */
export const bufferFeeds = part(
  'bufferFeeds',
  {
    reads: ['tokens', 'ids', 'origins', 'places'],
    writes: ['pastLength', 'width', 'indirection'],
  },
  ({ tokens, ids, origins, places }) => {
    const listed = (size: dims.Dim): Value => reshape(fromSize('int32', size), [1]);
    return {
      pastLength: listed(dims.subtract(sizeOf(tokens, 1), sizeOf(ids, 1))),
      width: listed(sizeOf(origins, 1)),
      indirection: iota('int32', [...origins.shape, ...places.shape], 1),
    };
  },
);

export const roomLeft = part(
  'roomLeft',
  { reads: ['tokens', 'places'], writes: ['room'] },
  ({ tokens, places }) => ({
    room: scalar('int64', dims.subtract(sizeOf(places, 0), sizeOf(tokens, 1))),
  }),
);

/** A cache with nothing in it. Its `shape` has -1 in the place of the rows. */
const empty = operator(1, ({ inputs: [tokens], attributes }) => {
  const shape = attributes.ints('shape').map((size) => (size < 0 ? sizeOf(tokens, 0) : size));
  return filled(attributes.flag('isHalf') ? 'float16' : 'float32', shape, 0);
});

/** Gives a cache room for the longest sequence, along its last axis but one. */
const lengthen = operator(2, ({ inputs: [cache, places] }) => {
  const axis = axisIn(cache.shape.length, -2);
  const more = dims.subtract(sizeOf(places, 0), sizeOf(cache, axis));
  if (dims.less(more, 0)) throw invalid(`a cache of ${describe(cache)} is longer than max_length`);
  return withZeros(cache, axis, 0, more);
});

/** Picks rows by a table of `[batch, beams]`, from a tensor that has one for each of `among`. */
const pick = operator(3, ({ inputs: [cache, rows, among], attributes }) => {
  const axis = axisIn(cache.shape.length, attributes.int('axis'));
  if (dims.equal(sizeOf(cache, axis), sizeOf(among, 0))) return rowsFrom(cache, rows, axis);
  const expected = dims.present(sizeOf(among, 0));
  throw badFile(`its subgraph must give ${expected} rows, but gives ${describe(cache)}`);
});

export const CACHE_PARTS: Readonly<Record<string, Operator>> = { empty, lengthen, pick };
