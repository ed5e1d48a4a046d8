// Sizes that may differ from call to call, as polynomials in a normal form. Comparing two uses
// their present values and records a guard, so a trace serves every call that passes its guards.

import { tooMuch } from '../errors.js';

/** Each product of sums can square the length of a polynomial, and double its degree. */
const MAX_TERMS = 1024;
const MAX_DEGREE = 64;

/** A size, or an element of a small integer tensor. */
export type Dim = number | Expression;

/** A factor that a polynomial cannot break down: one of a call's facts, or a floored quotient. */
export type Atom = { readonly id: number; readonly value: number } & (
  | { readonly fact: number }
  | { readonly dividend: Dim; readonly divisor: Dim }
);

export interface Term {
  readonly coefficient: number;
  /** In order of their ids. */
  readonly atoms: readonly Atom[];
}

/** A sum of terms. Its scope interns it, so equal polynomials are the same object. */
export interface Expression {
  readonly id: number;
  readonly scope: Algebra;
  readonly terms: readonly Term[];
  /** Its value in the call that is being traced. */
  readonly value: number;
}

/** What arithmetic needs from a trace's scope. */
export interface Algebra {
  intern(terms: readonly Term[]): Dim;
  quotient(dividend: Dim, divisor: Dim): Dim;
  /** The terms, with the symbols that were found equal merged. */
  termsOf(expression: Expression): readonly Term[];
  /** Whether `expression` has this sign now. Later calls must give the same answer. */
  hasSign(expression: Expression, sign: -1 | 0): boolean;
}

export function isNumber(dim: unknown): dim is number {
  return typeof dim === 'number';
}

export function isExpression(field: unknown): field is Expression {
  return typeof field === 'object' && field !== null && 'terms' in field;
}

/** The value in the call that is being traced, with no guard. It is for messages. */
export function present(dim: Dim): number {
  return isNumber(dim) ? dim : dim.value;
}

export function format(shape: readonly Dim[]): string {
  return `[${shape.map(present).join(', ')}]`;
}

function termsOf(dim: Dim): readonly Term[] {
  return isNumber(dim) ? [{ coefficient: dim, atoms: [] }] : dim.scope.termsOf(dim);
}

function scopeOf(a: Dim, b: Dim): Algebra {
  return (isNumber(a) ? (b as Expression) : a).scope;
}

export function add(a: Dim, b: Dim): Dim {
  if (isNumber(a) && isNumber(b)) return a + b;
  return scopeOf(a, b).intern([...termsOf(a), ...termsOf(b)]);
}

export function subtract(a: Dim, b: Dim): Dim {
  return add(a, multiply(b, -1));
}

export function multiply(a: Dim, b: Dim): Dim {
  // Adding zero turns -0 into 0.
  if (isNumber(a) && isNumber(b)) return a * b + 0;
  return scopeOf(a, b).intern(multiplyTerms(termsOf(a), termsOf(b)));
}

export function checkComplexity(termCount: number, degree: number): void {
  if (termCount <= MAX_TERMS && degree <= MAX_DEGREE) return;
  throw tooMuch(`a size can be a sum of ${MAX_TERMS} products, each of ${MAX_DEGREE} other sizes`);
}

export function multiplyTerms(left: readonly Term[], right: readonly Term[]): Term[] {
  checkComplexity(left.length * right.length, 0);
  return left.flatMap((a) =>
    right.map((b) => ({
      coefficient: a.coefficient * b.coefficient,
      atoms: [...a.atoms, ...b.atoms].sort((x, y) => x.id - y.id),
    })),
  );
}

export function product(dims: readonly Dim[]): Dim {
  return dims.reduce(multiply, 1);
}

export function sum(dims: readonly Dim[]): Dim {
  return dims.reduce(add, 0);
}

/** `floor(a / b)`, where `b` is not zero. The part of `a` that is a multiple of `b` divides out. */
export function floorDivide(a: Dim, b: Dim): Dim {
  if (isNumber(a) && isNumber(b)) return Math.floor(a / b) + 0;
  const scope = scopeOf(a, b);
  const [leading] = termsOf(b);
  const whole = scope.intern(termsOf(a).flatMap((term) => divideTerm(term, leading as Term) ?? []));
  const rest = subtract(a, multiply(whole, b));
  if (rest === 0) return whole;
  if (termsOf(b).length > 1) return scope.quotient(a, b);
  const divisor = scope.intern(termsOf(b));
  const isFixed = isNumber(rest) && isNumber(divisor);
  return add(whole, isFixed ? floorDivide(rest, divisor) : scope.quotient(rest, divisor));
}

export function ceilDivide(a: Dim, b: Dim): Dim {
  return floorDivide(add(a, subtract(b, 1)), b);
}

function divideTerm(dividend: Term, divisor: Term): Term | undefined {
  if (dividend.coefficient % divisor.coefficient !== 0) return undefined;
  const atoms = [...dividend.atoms];
  for (const atom of divisor.atoms) {
    if (!atoms.includes(atom)) return undefined;
    atoms.splice(atoms.indexOf(atom), 1);
  }
  return { coefficient: dividend.coefficient / divisor.coefficient, atoms };
}

/** Whether the two are equal in every call. It records no guard, so it suits shortcuts. */
export function same(a: Dim, b: Dim): boolean {
  return a === b || subtract(a, b) === 0;
}

export function sameShape(a: readonly Dim[], b: readonly Dim[]): boolean {
  return a.length === b.length && a.every((size, axis) => same(size, b[axis] as Dim));
}

export function equal(a: Dim, b: Dim): boolean {
  const difference = a === b ? 0 : subtract(a, b);
  return isNumber(difference) ? difference === 0 : difference.scope.hasSign(difference, 0);
}

export function equalShapes(a: readonly Dim[], b: readonly Dim[]): boolean {
  return a.length === b.length && a.every((size, axis) => equal(size, b[axis] as Dim));
}

export function less(a: Dim, b: Dim): boolean {
  const difference = subtract(a, b);
  return isNumber(difference) ? difference < 0 : difference.scope.hasSign(difference, -1);
}

/** At a tie this is the one that varies, so that the trace also serves its smaller values. */
export function min(a: Dim, b: Dim): Dim {
  const [varying, other] = isNumber(a) ? [b, a] : [a, b];
  return less(other, varying) ? other : varying;
}

export function max(a: Dim, b: Dim): Dim {
  const [varying, other] = isNumber(a) ? [b, a] : [a, b];
  return less(varying, other) ? other : varying;
}

export function clamp(dim: Dim, low: Dim, high: Dim): Dim {
  return min(max(dim, low), high);
}

/** The present value, which the trace then holds to. */
export function exact(dim: Dim): number {
  equal(dim, present(dim));
  return present(dim);
}
