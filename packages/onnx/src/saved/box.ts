// Proves that conditions hold for whole ranges of sizes, by interval arithmetic.

import { type Atom, type Dim, isNumber, product, subtract, sum } from '../ir/dim.js';
import { type Conditions, type Guard, Scope } from '../ir/scope.js';
import { factsBehind, type Layout } from '../passes/pad/layout.js';

type Interval = readonly [low: number, high: number];

/** A range for each variable. Facts that move together are one variable. */
export type Box = readonly Interval[];

/** That a size in terms of variables has a sign, or has not. */
export type Claim = Omit<Guard, 'expression'> & { readonly size: Dim };

/** What a call must meet to pass `conditions` and fit `layout`. `variables` has one for each fact. */
export function claimsOf(
  conditions: Conditions,
  layout: Layout | undefined,
  variables: readonly number[],
): Claim[] {
  const scope = new Scope();
  const symbols = variables.map(() => scope.symbol(2));
  const factAt = (position: number): Dim => symbols[variables[position] as number] as Dim;
  const quotients = new Map<Atom, Dim>();
  const rewriteAtom = (atom: Atom): Dim => {
    if ('fact' in atom) return factAt(atom.fact);
    const quotient =
      quotients.get(atom) ?? scope.quotient(rewrite(atom.dividend), rewrite(atom.divisor));
    quotients.set(atom, quotient);
    return quotient;
  };
  const rewrite = (dim: Dim): Dim =>
    isNumber(dim)
      ? dim
      : sum(dim.terms.map((term) => product([term.coefficient, ...term.atoms.map(rewriteAtom)])));

  const claims: Claim[] = [];
  for (const [position, fact] of [...conditions.pins, ...(layout?.pins ?? [])]) {
    claims.push({ size: subtract(factAt(position), Number(fact)), sign: 0, holds: true });
  }
  for (const { expression, sign, holds } of conditions.guards.values()) {
    claims.push({ size: rewrite(expression), sign, holds });
  }
  for (const [size, capacity] of layout?.capacities ?? []) {
    claims.push({ size: subtract(capacity, rewrite(size)), sign: -1, holds: false });
  }
  return claims.filter(({ size }) => !isNumber(size));
}

/**
 * Two halves of a box, the upper one last, or none if `claims` hold in all of it. They must hold at
 * its highest corner.
 */
export function splitInDoubt(box: Box, claims: readonly Claim[]): Box[] {
  const bounds = new Bounds(box);
  const widthOf = (variable: number): number => {
    const [low, high] = box[variable] as Interval;
    return high - low;
  };
  for (const claim of claims) {
    if (isCertain(claim, bounds.of(claim.size))) continue;
    const [widest] = factsBehind(claim.size).sort((a, b) => widthOf(b) - widthOf(a));
    if (widest === undefined || widthOf(widest) === 0) continue;
    const [low, high] = box[widest] as Interval;
    const middle = Math.floor((low + high) / 2);
    return [box.with(widest, [low, middle]), box.with(widest, [middle + 1, high])];
  }
  return [];
}

function isCertain({ sign, holds }: Claim, [low, high]: Interval): boolean {
  if (sign === -1) return holds ? high < 0 : low >= 0;
  return holds ? low === 0 && high === 0 : low > 0 || high < 0;
}

/** Intervals that hold every value that a size has in a box. They may be wider than need be. */
class Bounds {
  readonly #box: Box;
  readonly #quotients = new Map<Atom, Interval>();

  constructor(box: Box) {
    this.#box = box;
  }

  of(dim: Dim): Interval {
    if (isNumber(dim)) return [dim, dim];
    let [low, high] = [0, 0];
    for (const { coefficient, atoms } of dim.terms) {
      let term = this.of(coefficient);
      for (const atom of atoms) term = span(term, this.#ofAtom(atom), (a, b) => a * b);
      low += term[0];
      high += term[1];
    }
    return [low, high];
  }

  #ofAtom(atom: Atom): Interval {
    if ('fact' in atom) return this.#box[atom.fact] as Interval;
    const bounds =
      this.#quotients.get(atom) ?? divide(this.of(atom.dividend), this.of(atom.divisor));
    this.#quotients.set(atom, bounds);
    return bounds;
  }
}

function divide(dividend: Interval, divisor: Interval): Interval {
  if (divisor[0] <= 0 && divisor[1] >= 0) return [-Infinity, Infinity];
  return span(dividend, divisor, (a, b) => Math.floor(a / b));
}

function span(left: Interval, right: Interval, apply: (a: number, b: number) => number): Interval {
  const corners = left.flatMap((a) => right.map((b) => apply(a, b)));
  return [Math.min(...corners), Math.max(...corners)];
}
