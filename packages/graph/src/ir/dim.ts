// Sizes that may differ from call to call, as polynomials in a normal form. Comparing two uses
// their present values and records a guard, so a trace serves every call that passes its guards.

import { tooMuch } from '../errors.js';

/** Each product of sums can square the length of a polynomial, and double its degree. */
const MAX_TERMS = 1024;
const MAX_DEGREE = 64;
/** A sum of more different sizes than this is one atom. */
const MAX_ADDENDS = 64;

/** A size, or an element of a small integer tensor. */
export type Dim = number | Expression;

/** How a size follows from the values of others. */
export type Compute = (values: readonly number[]) => number;

/** A factor that a polynomial cannot break down: one of a call's facts, or a function of sizes. */
export type Atom = { readonly id: number; readonly value: number } & (
  | {
      readonly fact: number;
      /** Makes an integer of the fact. */
      readonly encode: (fact: number) => number;
    }
  | { readonly operands: readonly Dim[]; readonly compute: Compute }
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
  /** Present if the trace's programs take any sizes. */
  readonly open?: OpenAlgebra;
}

/** The kinds of size that take the place of guards. Each gives nothing where a guard serves better. */
export interface OpenAlgebra {
  extreme(which: 'min' | 'max', a: Dim, b: Dim): Dim | undefined;
  /** `a` where `condition` is 1, and `b` where it is 0. */
  choice(condition: Expression, a: Dim, b: Dim): Dim | undefined;
  /** Any function that gives an integer, or else NaN. */
  applied(operands: readonly Dim[], compute: Compute): Dim | undefined;
  /** Learns that it is the size of an axis, and so never negative. */
  noteSize(size: Expression): void;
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
  if (isNumber(a) && isNumber(b)) return a - b + 0;
  const negated = termsOf(b).map(({ coefficient, atoms }) => ({
    coefficient: -coefficient,
    atoms,
  }));
  return scopeOf(a, b).intern([...termsOf(a), ...negated]);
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
  // The numbers are multiplied apart, since each product with an expression is interned.
  let fixed = 1;
  let varying: Dim = 1;
  for (const dim of dims) {
    if (isNumber(dim)) fixed *= dim;
    else varying = varying === 1 ? dim : multiply(varying, dim);
  }
  return multiply(varying, fixed);
}

export function sum(dims: readonly Dim[]): Dim {
  const varying = new Set(dims.filter(isExpression));
  const [first] = varying;
  if (!first) return dims.reduce(add, 0);
  const whole = varying.size > MAX_ADDENDS ? applied(dims, total) : undefined;
  return whole ?? first.scope.intern(dims.flatMap(termsOf));
}

function total(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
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

/** Whether `a` is `b` times a polynomial in every call. It records no guard. */
export function isMultiple(a: Dim, b: Dim): boolean {
  const [divisor, ...rest] = termsOf(b) as [Term];
  return same(a, b) || (rest.length === 0 && termsOf(a).every((term) => divideTerm(term, divisor)));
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
  return a === b || (present(a) === present(b) && subtract(a, b) === 0);
}

export function sameShape(a: readonly Dim[], b: readonly Dim[]): boolean {
  return a.length === b.length && a.every((size, axis) => same(size, b[axis] as Dim));
}

export function equal(a: Dim, b: Dim): boolean {
  const difference = a === b ? 0 : subtract(a, b);
  return isNumber(difference) ? difference === 0 : difference.scope.hasSign(difference, 0);
}

/**
 * For a special case that the general one also serves. A compiler is spared it, at the price of a guard.
 * A trace for any sizes takes it only if every call would.
 */
export function isTakenAs(dim: Dim, number: number): boolean {
  return isNumber(dim) || dim.scope.open ? same(dim, number) : equal(dim, number);
}

/** The number that it is taken for, unless the trace is for any sizes and may leave it open. */
export function settled(dim: Dim): number | undefined {
  return isTakenAs(dim, present(dim)) ? present(dim) : undefined;
}

export function equalShapes(a: readonly Dim[], b: readonly Dim[]): boolean {
  return a.length === b.length && a.every((size, axis) => equal(size, b[axis] as Dim));
}

export function less(a: Dim, b: Dim): boolean {
  const difference = subtract(a, b);
  return isNumber(difference) ? difference < 0 : difference.scope.hasSign(difference, -1);
}

function openOf(a: Dim, b: Dim): OpenAlgebra | undefined {
  return isNumber(a) && isNumber(b) ? undefined : scopeOf(a, b).open;
}

/** At a tie a guard picks the one that varies, so that the trace also serves its smaller values. */
export function min(a: Dim, b: Dim): Dim {
  const [varying, other] = isNumber(a) ? [b, a] : [a, b];
  return openOf(a, b)?.extreme('min', varying, other) ?? (less(other, varying) ? other : varying);
}

export function max(a: Dim, b: Dim): Dim {
  const [varying, other] = isNumber(a) ? [b, a] : [a, b];
  return openOf(a, b)?.extreme('max', varying, other) ?? (less(varying, other) ? other : varying);
}

/** An integer that `compute` makes of sizes. Absent if it makes none now, or the trace cannot leave it open. */
export function applied(operands: readonly Dim[], compute: Compute): Dim | undefined {
  const varying = operands.find(isExpression);
  if (varying) return varying.scope.open?.applied(operands, compute);
  const value = compute(operands as readonly number[]);
  return Number.isSafeInteger(value) ? value : undefined;
}

/** 1 where `a < b`, and otherwise 0. */
export function oneIfLess(a: Dim, b: Dim): Dim {
  return openOf(a, b) ? clamp(subtract(b, a), 0, 1) : Number(less(a, b));
}

/** 1 where the two are equal, and otherwise 0. */
export function oneIfEqual(a: Dim, b: Dim): Dim {
  // Exporters compare sizes with -1, which they never are.
  const isMarker = [a, b].some((dim) => isNumber(dim) && dim < 0);
  if (isMarker || !openOf(a, b)) return Number(equal(a, b));
  return subtract(1, max(oneIfLess(a, b), oneIfLess(b, a)));
}

/** `a` where `condition` is 1, and `b` where it is 0. */
export function choose(condition: Dim, a: Dim, b: Dim): Dim {
  const open = isNumber(condition) ? undefined : condition.scope.open?.choice(condition, a, b);
  return open ?? (equal(condition, 0) ? b : a);
}

export function clamp(dim: Dim, low: Dim, high: Dim): Dim {
  return min(max(dim, low), high);
}

/** The present value, which the trace then holds to. */
export function exact(dim: Dim): number {
  equal(dim, present(dim));
  return present(dim);
}
