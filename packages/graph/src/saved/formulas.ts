// A trace's sizes as plain data, and back.

import { type Atom, type Dim, isNumber, type Term } from '../ir/dim.js';
import { QUOTIENT, Scope } from '../ir/scope.js';
import type { Factor, Formula } from './header.js';

/** Turns sizes into formulas, and collects the factors that they share. */
export class FormulaWriter {
  readonly factors: Factor[] = [];
  readonly #positions = new Map<Atom, number>();

  readonly write = (dim: Dim): Formula => (isNumber(dim) ? dim : this.writeTerms(dim.terms));

  writeTerms(terms: readonly Term[]): Formula {
    return terms.map(({ coefficient, atoms }) => [coefficient, ...atoms.map(this.#positionOf)]);
  }

  #quotientOf(operands: readonly Dim[]): Factor {
    const [dividend, divisor] = operands.map(this.write) as [Formula, Formula];
    return { dividend, divisor };
  }

  readonly #positionOf = (atom: Atom): number => {
    const known = this.#positions.get(atom);
    if (known !== undefined) return known;
    const factor = 'fact' in atom ? { fact: atom.fact } : this.#quotientOf(atom.operands);
    this.#positions.set(atom, this.factors.length);
    return this.factors.push(factor) - 1;
  };
}

/** A function that turns formulas over these factors into sizes. */
export function formulaReader(factors: readonly Factor[]): (formula: Formula) => Dim {
  const scope = new Scope();
  const atoms: Atom[] = [];
  const termOf = ([coefficient = 0, ...positions]: readonly number[]): Term => ({
    coefficient,
    atoms: positions.map((position) => atoms[position] as Atom),
  });
  const read = (formula: Formula): Dim =>
    isNumber(formula) ? formula : scope.intern(formula.map(termOf));
  for (const [id, factor] of factors.entries()) {
    const parts =
      'fact' in factor
        ? { ...factor, encode: Number }
        : { operands: [read(factor.dividend), read(factor.divisor)], compute: QUOTIENT };
    // No call is being traced, so there is no present value.
    atoms.push({ id, value: Number.NaN, ...parts });
  }
  return read;
}
