import { tooMuch } from '../errors.js';
import {
  type Algebra,
  type Atom,
  type Compute,
  checkComplexity,
  type Dim,
  type Expression,
  isNumber,
  multiplyTerms,
  present,
  type Term,
} from './dim.js';

/** Quotients are worked out by recursion. */
export const MAX_QUOTIENT_DEPTH = 256;

/** A floored quotient. It is the only function that the atoms of a plain `Scope` have. */
export const QUOTIENT: Compute = (values) =>
  Math.floor((values[0] as number) / (values[1] as number));

/** A size of one of a call's inputs, or an element of one whose values the trace needs. */
export type Fact = number | bigint;

/** Holds while an expression's sign is `sign`, or with `holds` false, while it is not. */
export interface Guard {
  readonly expression: Expression;
  readonly sign: -1 | 0;
  readonly holds: boolean;
}

/** What a call must meet: facts that are just these, by position, and guards. */
export interface Conditions {
  readonly pins: ReadonlyMap<number, Fact>;
  readonly guards: { values(): Iterable<Guard> };
}

export function admits({ pins, guards }: Conditions, sizes: Sizes): boolean {
  for (const [position, fact] of pins) {
    if (!Object.is(sizes.facts[position], fact)) return false;
  }
  for (const { expression, sign, holds } of guards.values()) {
    const value = sizes.of(expression);
    if (!Number.isSafeInteger(value) || (Math.sign(value) === sign) !== holds) return false;
  }
  return true;
}

/**
 * The symbols of one trace, and the conditions under which the trace serves another call. It settles by
 * guards all that a compiler or a saved model could not leave open.
 */
export class Scope implements Algebra {
  /** The facts that the trace took as they were, by position. */
  readonly #pins = new Map<number, Fact>();
  readonly #guards = new Map<string, Guard>();
  readonly #expressions = new Map<string, Expression>();
  readonly #quotients = new Map<string, Dim>();
  readonly #merged = new Map<Atom, readonly Term[]>();
  /** How deeply functions nest in each one, itself included. */
  readonly #depths = new Map<Atom, number>();
  #factCount = 0;
  #atomCount = 0;

  /**
   * Takes the next fact as a symbol, which stands for any size from 1 up. A 0 or a 1 stays as it is:
   * it broadcasts, and so says nothing of how a call with other sizes would go.
   */
  symbol<F extends Fact>(fact: F): F | Dim {
    if (!isNumber(fact) || fact < 2) return this.pin(fact);
    const atom = this.factAtom(fact);
    this.hasSign(this.polynomialOf(atom, -1), -1);
    return this.polynomialOf(atom);
  }

  /** Takes the next fact, which is the size of an axis. */
  size(fact: number): Dim {
    return this.symbol(fact);
  }

  /** Takes the next fact as it is. */
  pin<F extends Fact>(fact: F): F {
    this.#pins.set(this.#factCount++, fact);
    return fact;
  }

  get conditions(): Conditions {
    return { pins: this.#pins, guards: this.#guards };
  }

  /** Whether the trace serves the call. */
  admits(sizes: Sizes): boolean {
    return admits(this.conditions, sizes);
  }

  intern(terms: readonly Term[]): Dim {
    const normal = normalized(terms);
    const [first] = normal;
    if (!first?.atoms.length) return first?.coefficient ?? 0;
    const key = keyOfTerms(normal);
    const known = this.#expressions.get(key);
    if (known) return known;
    checkComplexity(normal.length, first.atoms.length);
    const value = evaluate(normal, (atom) => atom.value);
    const expression = { id: this.#expressions.size, scope: this, terms: normal, value };
    this.#expressions.set(key, expression);
    return expression;
  }

  quotient(dividend: Dim, divisor: Dim): Dim {
    const key = keyOf([dividend, divisor]);
    const quotient = this.#quotients.get(key) ?? this.polynomialOf(this.divide(dividend, divisor));
    this.#quotients.set(key, quotient);
    return quotient;
  }

  termsOf(expression: Expression): readonly Term[] {
    let { terms } = expression;
    if (this.#merged.size === 0) return terms;
    while (terms.some(({ atoms }) => atoms.some((atom) => this.#merged.has(atom)))) {
      const replaced = this.intern(
        terms.flatMap(({ coefficient, atoms }) =>
          atoms
            .map((atom) => this.#merged.get(atom) ?? [{ coefficient: 1, atoms: [atom] }])
            .reduce(multiplyTerms, [{ coefficient, atoms: [] }]),
        ),
      );
      terms = isNumber(replaced) ? [{ coefficient: replaced, atoms: [] }] : replaced.terms;
    }
    return terms;
  }

  hasSign(expression: Expression, sign: -1 | 0): boolean {
    const holds = Math.sign(expression.value) === sign;
    this.#guards.set(`${expression.id} ${sign}`, { expression, sign, holds });
    if (holds && sign === 0) this.learnZero(expression.terms);
    return holds;
  }

  protected factAtom(fact: number, encode: (fact: number) => number = Number): Atom {
    return { id: this.#atomCount++, value: encode(fact), fact: this.#factCount++, encode };
  }

  protected functionAtom(operands: readonly Dim[], compute: Compute): Atom {
    const atom = {
      id: this.#atomCount++,
      value: compute(operands.map(present)),
      operands,
      compute,
    };
    this.#depths.set(atom, 1 + this.depthOf(operands));
    return atom;
  }

  /** How deeply functions nest in these. */
  protected depthOf(dims: readonly Dim[]): number {
    let depth = 0;
    for (const dim of dims) {
      for (const { atoms } of isNumber(dim) ? [] : dim.terms) {
        for (const atom of atoms) depth = Math.max(depth, this.#depths.get(atom) ?? 0);
      }
    }
    return depth;
  }

  protected divide(dividend: Dim, divisor: Dim): Atom {
    if (this.depthOf([dividend, divisor]) >= MAX_QUOTIENT_DEPTH) {
      throw tooMuch(`a size can come from ${MAX_QUOTIENT_DEPTH} divisions in a row`);
    }
    return this.functionAtom([dividend, divisor], QUOTIENT);
  }

  /** Learns from `a - b = 0` or `a - number = 0`. The older of two symbols stands for both. */
  protected learnZero([first, second, ...rest]: readonly Term[]): void {
    if (!first || !second || rest.length > 0 || first.atoms.length !== 1) return;
    const [a] = first.atoms as [Atom];
    const [b] = second.atoms;
    if (!b) this.merge(a, [{ coefficient: a.value, atoms: [] }]);
    else if (first.coefficient === -second.coefficient) {
      const [older, newer] = a.id < b.id ? [a, b] : [b, a];
      this.merge(newer, [{ coefficient: 1, atoms: [older] }]);
    }
  }

  /** From now on `terms` stand for `atom`. None of them has it, or any other that was merged. */
  protected merge(atom: Atom, terms: readonly Term[]): void {
    this.#merged.set(atom, terms);
  }

  protected polynomialOf(atom: Atom, constant = 0): Expression {
    return this.intern([
      { coefficient: 1, atoms: [atom] },
      { coefficient: constant, atoms: [] },
    ]) as Expression;
  }
}

/** Like terms added up, with those of the highest degree first. */
function normalized(terms: readonly Term[]): Term[] {
  const sums: Term[] = [];
  for (const term of terms.length > 1 ? terms.toSorted(byAtoms) : terms) {
    const last = sums.at(-1);
    const like = last && byAtoms(last, term) === 0 ? sums.pop() : undefined;
    const coefficient = term.coefficient + (like?.coefficient ?? 0);
    if (coefficient !== 0) sums.push(like ? { coefficient, atoms: term.atoms } : term);
  }
  return sums;
}

function byAtoms({ atoms: a }: Term, { atoms: b }: Term): number {
  let order = b.length - a.length;
  for (let at = 0; order === 0 && at < a.length; at++)
    order = (a[at] as Atom).id - (b[at] as Atom).id;
  return order;
}

/** The same for the same normal terms of one scope, each times `factor`. */
export function keyOfTerms(terms: readonly Term[], factor = 1): string {
  let key = '';
  for (const { coefficient, atoms } of terms) {
    key += ` ${coefficient * factor}`;
    for (const { id } of atoms) key += `*${id}`;
  }
  return key;
}

/** The same for the same sizes of one scope. */
export function keyOf(dims: readonly Dim[]): string {
  return dims.map((dim) => (isNumber(dim) ? dim : `#${dim.id}`)).join();
}

/** What a trace's dimensions come to in one call. */
export class Sizes {
  #computed: Map<Atom, number> | undefined;

  constructor(readonly facts: readonly Fact[]) {}

  readonly of = (dim: Dim): number => (isNumber(dim) ? dim : evaluate(dim.terms, this.#atom));

  readonly #atom = (atom: Atom): number => {
    if ('fact' in atom) return atom.encode(Number(this.facts[atom.fact]));
    // Functions nest, and without a memory each level could double the work.
    this.#computed ??= new Map();
    const value = this.#computed.get(atom) ?? atom.compute(atom.operands.map(this.of));
    this.#computed.set(atom, value);
    return value;
  };
}

function evaluate(terms: readonly Term[], valueOfAtom: (atom: Atom) => number): number {
  let total = 0;
  for (const { coefficient, atoms } of terms) {
    let term = coefficient;
    for (const atom of atoms) term *= valueOfAtom(atom);
    total += term;
  }
  return total;
}
