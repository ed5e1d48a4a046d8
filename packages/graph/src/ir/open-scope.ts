import { MAX_ELEMENTS } from '@tensorport/core/backend';
import {
  type Atom,
  type Compute,
  type Dim,
  type Expression,
  isNumber,
  less,
  multiply,
  type OpenAlgebra,
  same,
  subtract,
  type Term,
} from './dim.js';
import { bitsOf } from './float-sizes.js';
import { ANY, type Interval, intersect, over, rangeOfTerms, times } from './interval.js';
import { type Fact, keyOf, keyOfTerms, MAX_QUOTIENT_DEPTH, Scope } from './scope.js';

/** Exporters write "to the end" as a number this great or greater, and a guard keeps the size simple. */
const ENDLESS = 1e9;
/** Deeper functions give way to guards, which leaves room for quotients. */
const MAX_DEPTH = MAX_QUOTIENT_DEPTH / 2;
/** An atom is replaced by no more terms than this, since its powers multiply them. */
const MAX_REPLACING_TERMS = 4;

const EXTREMES = {
  min: (values) => Math.min(...values),
  max: (values) => Math.max(...values),
} satisfies Record<string, Compute>;

const CHOICE: Compute = ([condition, a, b]) => (condition ? a : b) as number;

/**
 * The scope of a trace whose programs take any sizes. A 0 or a 1 is a symbol like any other, and the
 * lesser of two sizes is an atom. It knows a range for each size, and records no guard that this implies.
 */
export class OpenScope extends Scope implements OpenAlgebra {
  readonly open: OpenAlgebra = this;
  readonly #atomRanges = new Map<Atom, Interval>();
  /** What guards have shown, by polynomials that have no constant and whose first term is positive. */
  readonly #ranges = new Map<string, Interval>();
  readonly #functions = new Map<string, Expression>();
  readonly #sizes = new Set<Expression>();

  override size(fact: number): Dim {
    return this.#ranged(this.factAtom(fact), [0, MAX_ELEMENTS]);
  }

  /** The symbol keeps its sign, which says whether a position counts from the end. */
  override symbol<F extends Fact>(fact: F): F | Dim {
    if (!isNumber(fact) || Math.abs(fact) > MAX_ELEMENTS) return this.pin(fact);
    const symbol = this.#ranged(this.factAtom(fact), ANY);
    this.hasSign(symbol, -1);
    return symbol;
  }

  /** Takes the next fact, a float32, as its bits. */
  bits(float: number): Dim {
    return this.#ranged(this.factAtom(float, bitsOf), [-(2 ** 31), 2 ** 31 - 1]);
  }

  override hasSign(expression: Expression, sign: -1 | 0): boolean {
    const [low, high] = this.#rangeOf(expression);
    if (sign === 0 ? low > 0 || high < 0 : low >= 0) return false;
    if (sign === 0 ? low === 0 && high === 0 : high < 0) return true;
    const holds = super.hasSign(expression, sign);
    if (sign === -1) this.#learn(expression, holds ? [-Infinity, -1] : [0, Infinity]);
    else if (holds) this.#learn(expression, [0, 0]);
    else this.#learn(expression, [low === 0 ? 1 : low, high === 0 ? -1 : high]);
    return holds;
  }

  extreme(which: 'min' | 'max', a: Dim, b: Dim): Dim | undefined {
    const [low, high] = this.#rangeOf(subtract(a, b));
    if (low >= 0 || high <= 0) return low >= 0 === (which === 'max') ? a : b;
    const isEndless = (dim: Dim): boolean => Math.abs(isNumber(dim) ? dim : dim.value) >= ENDLESS;
    if (isEndless(a) || isEndless(b)) return undefined;
    const [x, y] = [this.#rangeOf(a), this.#rangeOf(b)];
    const range = [Math[which](x[0], y[0]), Math[which](x[1], y[1])] as const;
    const result = this.#named(which, [a, b], EXTREMES[which], range);
    const side: Interval = which === 'max' ? [0, Infinity] : [-Infinity, 0];
    if (result) for (const operand of [a, b]) this.#learn(subtract(result, operand), side);
    return result;
  }

  choice(condition: Expression, a: Dim, b: Dim): Dim | undefined {
    if (same(a, b)) return a;
    const [low, high] = this.#rangeOf(condition);
    if (low === high) return low ? a : b;
    const [x, y] = [this.#rangeOf(a), this.#rangeOf(b)];
    const range = [Math.min(x[0], y[0]), Math.max(x[1], y[1])] as const;
    return this.#named('choice', [condition, a, b], CHOICE, range);
  }

  applied(operands: readonly Dim[], compute: Compute): Dim | undefined {
    if (this.depthOf(operands) >= MAX_DEPTH) return undefined;
    const atom = this.functionAtom(operands, compute);
    if (!Number.isSafeInteger(atom.value)) return undefined;
    // A call in which it is NaN passes no guard.
    const result = this.#ranged(atom, ANY);
    this.hasSign(result, -1);
    return result;
  }

  noteSize(size: Expression): void {
    if (this.#sizes.has(size)) return;
    this.#sizes.add(size);
    less(size, 0);
  }

  protected override divide(dividend: Dim, divisor: Dim): Atom {
    const atom = super.divide(dividend, divisor);
    const quotient = this.#ranged(atom, over(this.#rangeOf(dividend), this.#rangeOf(divisor)));
    if (isNumber(divisor) && divisor > 0) {
      this.#learn(subtract(dividend, multiply(quotient, divisor)), [0, divisor - 1]);
    }
    return atom;
  }

  /** Solves for the newest atom if that is a function, or else for one that is the sum of the others. */
  protected override learnZero(terms: readonly Term[]): void {
    const atoms = terms.flatMap((term) => term.atoms);
    const newest = atoms.reduce((a, b) => (a.id < b.id ? b : a));
    const candidates = terms
      .filter(({ coefficient, atoms }) => Math.abs(coefficient) === 1 && atoms.length === 1)
      .filter((term) => atoms.filter((atom) => atom === term.atoms[0]).length === 1);
    const isSum = (term: Term): boolean =>
      terms.every((other) => other === term || other.coefficient * term.coefficient < 0);
    const solved =
      candidates.find((term) => term.atoms[0] === newest && (!('fact' in newest) || isSum(term))) ??
      candidates.find((term) => terms.length > 2 && 'fact' in newest && isSum(term));
    const others = terms.filter((term) => term !== solved);
    if (!solved || others.length > MAX_REPLACING_TERMS) super.learnZero(terms);
    else this.merge(solved.atoms[0] as Atom, scaled(others, -solved.coefficient));
  }

  protected override merge(atom: Atom, terms: readonly Term[]): void {
    super.merge(atom, terms);
    this.#learn(this.intern(terms), this.#ofAtom(atom));
  }

  #named(name: string, operands: Dim[], compute: Compute, range: Interval): Expression | undefined {
    if (this.depthOf(operands) >= MAX_DEPTH) return undefined;
    const key = `${name} ${keyOf(operands)}`;
    const result =
      this.#functions.get(key) ?? this.#ranged(this.functionAtom(operands, compute), range);
    this.#functions.set(key, result);
    return result;
  }

  #ranged(atom: Atom, range: Interval): Expression {
    this.#atomRanges.set(atom, range);
    return this.polynomialOf(atom);
  }

  readonly #ofAtom = (atom: Atom): Interval => this.#atomRanges.get(atom) ?? ANY;

  #rangeOf(dim: Dim): Interval {
    if (isNumber(dim)) return [dim, dim];
    const terms = this.termsOf(dim);
    const range = rangeOfTerms(terms, this.#ofAtom);
    const { body, sign, constant } = split(terms);
    const known = !atomOf(body) && this.#ranges.get(keyOfTerms(body, sign));
    return known ? intersect(range, shifted(times(known, [sign, sign]), constant)) : range;
  }

  #learn(dim: Dim, range: Interval): void {
    if (isNumber(dim)) return;
    const { body, sign, constant } = split(this.termsOf(dim));
    const found = times(shifted(range, -constant), [sign, sign]);
    const atom = atomOf(body);
    if (atom) this.#atomRanges.set(atom, intersect(this.#ofAtom(atom), found));
    else if (body.length > 0) {
      const key = keyOfTerms(body, sign);
      this.#ranges.set(key, intersect(this.#ranges.get(key) ?? ANY, found));
    }
  }
}

/** Normal terms as those that vary, the sign of the first, and a constant. */
function split(terms: readonly Term[]): { body: readonly Term[]; sign: number; constant: number } {
  const last = terms.at(-1) as Term;
  const sign = Math.sign((terms[0] as Term).coefficient);
  if (last.atoms.length > 0) return { body: terms, sign, constant: 0 };
  return { body: terms.slice(0, -1), sign, constant: last.coefficient };
}

/** The atom, if the terms are just one or its negative. */
function atomOf(terms: readonly Term[]): Atom | undefined {
  const only = terms.length === 1 ? terms[0] : undefined;
  return only?.atoms.length === 1 && Math.abs(only.coefficient) === 1 ? only.atoms[0] : undefined;
}

function scaled(terms: readonly Term[], factor: number): Term[] {
  return terms.map(({ coefficient, atoms }) => ({ coefficient: coefficient * factor, atoms }));
}

function shifted([low, high]: Interval, amount: number): Interval {
  return [low + amount, high + amount];
}
