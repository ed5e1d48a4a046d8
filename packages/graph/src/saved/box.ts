// Proves that conditions hold for whole ranges of sizes, by interval arithmetic.

import { type Atom, type Dim, isNumber, product, subtract, sum } from '../ir/dim.js';
import { type Interval, over, rangeOfTerms } from '../ir/interval.js';
import { type Conditions, type Guard, Scope } from '../ir/scope.js';
import { factsBehind, type Layout } from '../padding/layout.js';

/** A range for each variable. Facts that move together are one variable. */
export type Box = readonly Interval[];

/** That a size in terms of variables has a sign, or has not. */
export type Claim = Omit<Guard, 'expression'> & {
  readonly size: Dim;
  /** Those that the size depends on. */
  readonly variables: readonly number[];
};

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
    const [dividend, divisor] = atom.operands as [Dim, Dim];
    const quotient = quotients.get(atom) ?? scope.quotient(rewrite(dividend), rewrite(divisor));
    quotients.set(atom, quotient);
    return quotient;
  };
  const rewrite = (dim: Dim): Dim =>
    isNumber(dim)
      ? dim
      : sum(dim.terms.map((term) => product([term.coefficient, ...term.atoms.map(rewriteAtom)])));

  const claims: Omit<Claim, 'variables'>[] = [];
  for (const [position, fact] of [...conditions.pins, ...(layout?.pins ?? [])]) {
    claims.push({ size: subtract(factAt(position), Number(fact)), sign: 0, holds: true });
  }
  for (const { expression, sign, holds } of conditions.guards.values()) {
    claims.push({ size: rewrite(expression), sign, holds });
  }
  for (const [size, capacity] of layout?.capacities ?? []) {
    claims.push({ size: subtract(capacity, rewrite(size)), sign: -1, holds: false });
  }
  return claims
    .filter(({ size }) => !isNumber(size))
    .map(({ size, sign, holds }) => ({ size, sign, holds, variables: factsBehind(size) }));
}

/** Two halves of a box, and the claims that are not yet proved for them. */
export interface Split {
  readonly lower: Box;
  readonly upper: Box;
  readonly open: readonly Claim[];
}

/** Splits a box, unless `claims` hold in all of it. They must hold at its highest corner. */
export function splitInDoubt(box: Box, claims: readonly Claim[]): Split | undefined {
  const widthOf = (variable: number): number => {
    const range = box[variable] as Interval;
    return range[1] - range[0];
  };
  let bounds: Bounds | undefined;
  for (let at = 0; at < claims.length; at++) {
    const claim = claims[at] as Claim;
    const widest = claim.variables.reduce((a, b) => (widthOf(b) > widthOf(a) ? b : a));
    if (widthOf(widest) === 0) continue;
    bounds ??= new Bounds(box);
    if (isCertain(claim, bounds.of(claim.size))) continue;
    const [low, high] = box[widest] as Interval;
    const middle = Math.floor((low + high) / 2);
    const [lower, upper] = [box.slice(), box.slice()];
    lower[widest] = [low, middle];
    upper[widest] = [middle + 1, high];
    return { lower, upper, open: at > 0 ? claims.slice(at) : claims };
  }
  return undefined;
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
    return rangeOfTerms(dim.terms, (atom) => this.#ofAtom(atom));
  }

  #ofAtom(atom: Atom): Interval {
    if ('fact' in atom) return this.#box[atom.fact] as Interval;
    const [dividend, divisor] = atom.operands as [Dim, Dim];
    const bounds = this.#quotients.get(atom) ?? over(this.of(dividend), this.of(divisor));
    this.#quotients.set(atom, bounds);
    return bounds;
  }
}
