// Which sizes a program is compiled for. Each size that varies gets a capacity, and a call fits if none
// of its sizes passes that. Valid data is a prefix of each axis, and the rest is garbage.

import { type Dim, type Expression, isNumber } from '../ir/dim.js';
import type { Fact, Sizes } from '../ir/scope.js';

/** The calls that one compile serves, among those that its trace admits. */
export interface Layout {
  /** The same for equal layouts of one program. */
  readonly key: string;
  /** The facts that must be just these, by position. */
  readonly pins: ReadonlyMap<number, Fact>;
  /** For each size that depends on any other fact. */
  readonly capacities: ReadonlyMap<Expression, number>;
  /** Set if one run serves this many requests. */
  readonly requests?: number;
}

export function fits({ pins, capacities }: Omit<Layout, 'key'>, sizes: Sizes): boolean {
  for (const [position, fact] of pins) if (sizes.facts[position] !== fact) return false;
  for (const [size, capacity] of capacities) if (sizes.of(size) > capacity) return false;
  return true;
}

/** One spelling for sizes that the trace found equal. It records no guard. */
export function canonical(dim: Dim): Dim {
  return isNumber(dim) ? dim : dim.scope.intern(dim.scope.termsOf(dim));
}

/** The positions of the facts that a size depends on. */
export function factsBehind(dim: Dim): number[] {
  if (isNumber(dim)) return [];
  const atoms = new Set(dim.terms.flatMap((term) => term.atoms));
  const facts: number[] = [];
  // A set's iterator also visits what is added meanwhile.
  for (const atom of atoms) {
    if ('fact' in atom) facts.push(atom.fact);
    for (const part of 'fact' in atom ? [] : atom.operands) {
      for (const term of isNumber(part) ? [] : part.terms) term.atoms.forEach(atoms.add, atoms);
    }
  }
  return facts;
}

/** With a layout, its padding counts too. */
export function elementsIn(shape: readonly Dim[], sizes: Sizes, layout?: Layout): number {
  const lengthOf = (size: Dim): number =>
    layout?.capacities.get(size as Expression) ?? sizes.of(size);
  return shape.reduce<number>((count, size) => count * lengthOf(size), 1);
}
