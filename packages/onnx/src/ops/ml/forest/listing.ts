// Trees as a file lists them, in one form for all three operators.

import { allocateBytes, inSlices, type Steps } from '@tensorport/core/backend';
import type { Reals } from '../lists.js';

/** In the order of their numbers in TreeEnsemble, which has no nodes that are leaves. */
export const MODE = {
  BRANCH_LEQ: 0,
  BRANCH_LT: 1,
  BRANCH_GTE: 2,
  BRANCH_GT: 3,
  BRANCH_EQ: 4,
  BRANCH_NEQ: 5,
  BRANCH_MEMBER: 6,
  LEAF: 7,
} as const;

/** How many nodes or weights are handled between two pauses. */
export const ITEMS_PER_STEP = 4096;

/** A root or a child is the position of a node, or the complement (`~`) of a leaf's. All are in range. */
export interface Splits {
  readonly roots: ArrayLike<number>;
  readonly modes: ArrayLike<number>;
  readonly features: ArrayLike<number>;
  readonly thresholds: Reals;
  /** 1 where NaN passes the test. It may be shorter than the others. */
  readonly passesMissing: ArrayLike<number>;
  readonly ifTrue: Int32Array;
  readonly ifFalse: Int32Array;
  /** For a node that tests membership. Only TreeEnsemble has such nodes. */
  setOf?(node: number): Reals;
}

/** Each weight that a leaf gives to a target. */
export interface Contributions {
  readonly leafCount: number;
  /** Negative for a weight that is on no leaf, and so never counts. */
  readonly leaves: ArrayLike<number>;
  readonly targets: ArrayLike<number>;
  readonly weights: Reals;
  /** Present where it is known: the leaves of each tree, which follow one another, end before these. */
  readonly treeEnds?: readonly number[];
}

export interface Listing {
  readonly splits: Splits;
  readonly contributions: Contributions;
}

/** Calls `visit` with each position below `count`, and pauses now and then. */
export function forEach(count: number, visit: (at: number) => void): Steps {
  return inSlices(count, ITEMS_PER_STEP, (start, end) => {
    for (let at = start; at < end; at++) visit(at);
  });
}

export function zeroIntegers(count: number): Int32Array {
  return new Int32Array(allocateBytes(4 * count).buffer);
}

export function zerosLike(like: Reals, count: number): Reals {
  const { buffer } = allocateBytes(like.BYTES_PER_ELEMENT * count);
  return like instanceof Float32Array ? new Float32Array(buffer) : new Float64Array(buffer);
}
