// Arithmetic on the ranges that sizes lie in.

import type { Atom, Term } from './dim.js';

/** The least and the greatest value, either of which may be infinite. */
export type Interval = readonly [low: number, high: number];

export const ANY: Interval = [-Infinity, Infinity];

export function intersect(a: Interval, b: Interval): Interval {
  return [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
}

export function times(a: Interval, b: Interval): Interval {
  // Zero times an end that is infinite is zero, since no value is that end.
  const lowest = a[0] * b[0] || 0;
  const rising = a[0] * b[1] || 0;
  const falling = a[1] * b[0] || 0;
  const highest = a[1] * b[1] || 0;
  return [Math.min(lowest, rising, falling, highest), Math.max(lowest, rising, falling, highest)];
}

/** The range of a floored quotient. */
export function over(dividend: Interval, divisor: Interval): Interval {
  if (divisor[0] <= 0 && divisor[1] >= 0) return ANY;
  const corners = dividend.flatMap((a) => divisor.map((b) => Math.floor(a / b) || 0));
  return [Math.min(...corners), Math.max(...corners)];
}

/** The range of a polynomial whose atoms vary apart. */
export function rangeOfTerms(terms: readonly Term[], ofAtom: (atom: Atom) => Interval): Interval {
  let [low, high] = [0, 0];
  for (const { coefficient, atoms } of terms) {
    let term: Interval = [coefficient, coefficient];
    for (const atom of atoms) term = times(term, ofAtom(atom));
    low += term[0];
    high += term[1];
  }
  return [low, high];
}
