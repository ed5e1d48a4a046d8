// A past with room for the tokens to come, which the present is a changed copy of.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  check,
  concat,
  describe,
  divide,
  fromSize,
  iota,
  multiply,
  narrow,
  reshape,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { checkRank } from '../../expectations.js';
import { positionsOf } from '../../heads.js';

/** `past` with `rows` in place of those from `start` on. Positions lie along the last axis but one. */
export function writtenInto(past: Value, rows: Value, start: dims.Dim): Value {
  checkRank('the past', past, rows.shape.length);
  const axis = rows.shape.length - 2;
  const end = dims.add(start, sizeOf(rows, axis));
  if (dims.less(start, 0) || dims.less(sizeOf(past, axis), end)) {
    throw invalid(
      `a past of ${describe(past)} has no room for ${dims.present(sizeOf(rows, axis))} tokens after ${dims.present(start)}`,
    );
  }
  const rest = narrow(past, axis, end, dims.subtract(sizeOf(past, axis), end));
  return concat([narrow(past, axis, 0, start), rows, rest], axis);
}

/**
 * The first `length` rows of a cache, as each beam of a search sees them. `sources` is
 * `[batch, beams, positions]`, and names the beam that each row is from.
 */
export function throughBeams(cache: Value, sources: Value, length: dims.Dim, label: string): Value {
  checkRank('cache_indirection', sources, 3);
  const [entries, beams] = [sizeOf(cache, 0), sizeOf(sources, 1)];
  if (dims.less(sizeOf(sources, 2), length)) {
    throw invalid(
      `cache_indirection must cover ${dims.present(length)} tokens, but is ${describe(sources)}`,
    );
  }
  const used = reshape(narrow(sources, 2, 0, length), [entries, length]);
  const checked = check(used, used, {
    low: 0,
    high: dims.subtract(beams, 1),
    problem: `${label}: a beam must be from {low} to {high}, but is {found}`,
  });
  const width = fromSize(used.dtype, beams);
  const firsts = multiply(divide(iota(used.dtype, [entries, 1], 0), width), width);
  return positionsOf(cache, 2, add(firsts, checked), iota('int32', [length], 0));
}
