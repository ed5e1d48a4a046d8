// Numbers with half as many digits again as a float has. A head has so few bits that the product of two
// is exact, fused or not. It is cut by a mask, which no compiler's algebra sees through.

import type { Value } from '../block.js';
import { formatOf, type Scalars } from './scalars.js';

/** The number `head + tail`. */
export interface Pair {
  readonly head: Value;
  readonly tail: Value;
}

/** The unit of the fixed-point numbers from which constant pairs are made. */
export const ONE = 1n << 128n;

/** How many of a float's lowest bits a head lacks. */
function cutBits(x: Value): number {
  return Math.ceil((formatOf(x).fractionBits + 1) / 2);
}

export function headOf({ and, bitsOf, fromBits }: Scalars, x: Value): Value {
  return fromBits(and(bitsOf(x), -(2 ** cutBits(x))));
}

/** `large + small`, which is rounded no more than `small` is. */
export function pairOf(scalars: Scalars, large: Value, small?: Value): Pair {
  const head = headOf(scalars, small ? scalars.add(large, small) : large);
  const rest = scalars.subtract(large, head);
  return { head, tail: small ? scalars.add(rest, small) : rest };
}

/** `fixed / ONE`, from 1/8 to 4, in the format of `like`. */
export function constantPair({ constant }: Scalars, fixed: bigint, like: Value): Pair {
  const keptBits = formatOf(like).fractionBits + 1 - cutBits(like);
  const cut = BigInt(fixed.toString(2).length - keptBits);
  const head = (fixed >> cut) << cut;
  const part = (number: bigint): Value => constant(Number(number) / Number(ONE), like.element);
  return { head: part(head), tail: part(fixed - head) };
}

export function rounded({ add }: Scalars, { head, tail }: Pair): Value {
  return add(head, tail);
}

export function product(scalars: Scalars, a: Pair, b: Pair): Pair {
  const { add, multiply } = scalars;
  const small = add(multiply(a.head, b.tail), multiply(a.tail, rounded(scalars, b)));
  return pairOf(scalars, multiply(a.head, b.head), small);
}

/** The head of `large` must be the greater in magnitude, or 0. */
export function sum(scalars: Scalars, large: Pair, small: Pair): Pair {
  const { add, subtract } = scalars;
  const tails = add(large.tail, small.tail);
  const head = headOf(scalars, add(add(large.head, small.head), tails));
  return { head, tail: add(add(subtract(large.head, head), small.head), tails) };
}

/** A polynomial whose `first` coefficients are fixed-point. Its `later` terms need no pairs. */
export function series(
  scalars: Scalars,
  x: Pair,
  first: readonly bigint[],
  later: readonly number[],
): Pair {
  return first.reduceRight(
    (total, fixed) =>
      sum(scalars, constantPair(scalars, fixed, x.head), product(scalars, total, x)),
    pairOf(scalars, scalars.polynomial(rounded(scalars, x), later)),
  );
}
