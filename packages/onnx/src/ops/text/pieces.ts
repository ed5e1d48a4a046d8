// Strings cut into pieces. One long text among many short ones makes a wide tensor that is nearly all
// filling, so the pieces are kept as codes, off the heap.

import type { HostTensor } from '@tensorport/core';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { TEXT_CODE, type Texts, tooMuch } from '@tensorport/graph';

const MAX_PIECES = 2 ** 28;

/** Gives `undefined` for a piece that it drops, so that it can be paused there too. */
export type Cut = (text: string) => Iterable<string | undefined>;

export interface Pieces {
  /** Of one string's pieces after another's. */
  readonly codes: Int32Array;
  /** How many each string has. */
  readonly counts: Int32Array;
}

export function* piecesOf(strings: readonly string[], cut: Cut, texts: Texts): Steps<Pieces> {
  const counts = new Int32Array(strings.length);
  let codes: Int32Array = new Int32Array(16);
  let total = 0;
  for (const [row, text] of strings.entries()) {
    const start = total;
    for (const piece of cut(text)) {
      if (isTurnOver()) yield;
      if (piece === undefined) continue;
      if (total === codes.length) codes = doubled(codes);
      codes[total++] = texts.codeOf(piece);
    }
    counts[row] = total - start;
    if (isTurnOver()) yield;
  }
  return { codes: codes.subarray(0, total), counts };
}

/** Each string's pieces on a new last axis, between the codes `before` and `after`, and then `fill`. */
export function* inColumns(
  shape: readonly number[],
  { codes, counts }: Pieces,
  { fill = 0, before = [] as readonly number[], after = [] as readonly number[] } = {},
): Steps<HostTensor> {
  const most = counts.reduce((most, count) => Math.max(most, count), 0);
  const width = before.length + most + after.length;
  const data = roomFor(counts.length * width);
  let taken = 0;
  for (const [row, count] of counts.entries()) {
    const start = row * width + before.length;
    data.set(before, row * width);
    data.set(codes.subarray(taken, taken + count), start);
    data.set(after, start + count);
    data.fill(fill, start + count + after.length, (row + 1) * width);
    taken += count;
    if (isTurnOver()) yield;
  }
  return { dtype: TEXT_CODE, shape: [...shape, width], data };
}

function doubled(codes: Int32Array): Int32Array {
  const larger = roomFor(2 * codes.length);
  larger.set(codes);
  return larger;
}

function roomFor(count: number): Int32Array {
  if (count > MAX_PIECES) throw tooMuch(`its rows of pieces have over ${MAX_PIECES} elements`);
  return new Int32Array(count);
}
