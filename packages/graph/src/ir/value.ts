import type { DType } from '@tensorport/core';
import { DTYPES, MAX_ELEMENTS, MAX_RANK } from '@tensorport/core/backend';
import { tooMuch } from '../errors.js';
import { type Dim, format, isExpression, isNumber, present } from './dim.js';

/** A tensor in a model. Its bytes are a view of the file where they can be, at any alignment. */
export interface Weight {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
  /** Takes the bytes out of resident memory, for when a device has its own copy. They stay valid. */
  evict?(): Promise<void>;
}

/** An element that the tracer knows. It is a bigint only where a number would round it. */
export type Element = Dim | bigint;

/** The primitives that work on one element at a time. */
export type Elementwise =
  | 'add'
  | 'subtract'
  | 'multiply'
  | 'divide'
  | 'remainder'
  | 'power'
  | 'maximum'
  | 'minimum'
  | 'negate'
  | 'abs'
  | 'sign'
  | 'sqrt'
  | 'rsqrt'
  | 'expm1'
  | 'log1p'
  | 'atan2'
  | 'exponential'
  | 'log'
  | 'logistic'
  | 'tanh'
  | 'erf'
  | 'normalTail'
  | 'gelu'
  | 'sine'
  | 'cosine'
  | 'floor'
  | 'ceil'
  | 'round'
  | 'shiftLeft'
  | 'shiftRight'
  | 'and'
  | 'or'
  | 'xor'
  | 'equal'
  | 'notEqual'
  | 'less'
  | 'lessOrEqual'
  | 'select';

export type Reducer = 'add' | 'multiply' | 'maximum' | 'minimum';

/** A condition on data: every element of an integer tensor lies from `low` to `high`. */
export interface Check {
  readonly low: Dim;
  readonly high: Dim;
  /** The error's text, in which `{found}`, `{low}` and `{high}` are filled in. */
  readonly problem: string;
}

/** Along each axis, how far apart windows are, and how far apart the elements of one are. */
export interface Sliding {
  readonly strides: readonly number[];
  readonly dilations: readonly number[];
}

/** What a value is, apart from its elements. */
export interface Type {
  readonly dtype: DType;
  readonly shape: readonly Dim[];
}

/** A function as data. Whatever lies beneath a parameter is no part of it. */
export interface Body {
  readonly parameters: readonly Value[];
  readonly output: Value;
}

/** The model's node that made a value. */
export interface Origin {
  readonly label: string;
}

/** A custom call to one of a client's kernels. */
export interface KernelCall {
  readonly target: string;
  /** In StableHLO a plain number is a float32, and a list holds int64. Only steps take text or sizes. */
  readonly attributes: Readonly<
    Record<string, boolean | number | string | { int32: number } | readonly Dim[]>
  >;
  /**
   * For each operand: whether its first axis is the batch, or it is such an operand that marks the
   * positions to compute, or all the batch shares it.
   */
  readonly roles: readonly ('batched' | 'valid' | 'shared')[];
  /** How many of the model's products it does. */
  readonly products: number;
  /** Present if it has several. */
  readonly results?: readonly Type[];
}

/** The attributes of each primitive. The function that builds one describes it. */
export interface Primitives {
  parameter: { readonly name: string };
  weight: { readonly weight: Weight };
  literal: { readonly elements: readonly Element[] };
  iota: { readonly axis: number };
  elementwise: { readonly name: Elementwise; readonly mayFold?: true };
  /** One that `isRepeated` is done in each run, and so is all that is made of it. */
  convert: { readonly isRepeated?: true };
  bitcast: unknown;
  broadcast: { readonly axes: readonly number[] };
  reshape: unknown;
  transpose: { readonly permutation: readonly number[] };
  slice: { readonly starts: readonly Dim[]; readonly steps: readonly number[] };
  concat: { readonly axis: number };
  pad: { readonly before: readonly Dim[] };
  gather: { readonly axis: number };
  scatter: { readonly reducer: Reducer | 'replace' };
  argsort: unknown;
  cumulative: { readonly reducer: Reducer; readonly axis: number };
  /** The body takes the state, a row, and then the operands after those two. */
  scan: { readonly body: Body };
  reduce: { readonly reducer: Reducer; readonly axes: readonly number[] };
  window: Sliding & { readonly reducer: Reducer; readonly sizes: readonly number[] };
  dot: { readonly batchRank: number };
  conv: Sliding & { readonly groups: number };
  check: Check;
  container: { readonly form: 'sequence' | 'stored' | 'optional' };
  /** Only steps have it. */
  mean: { readonly axes: readonly number[] };
  /** A node of `composites/`, which has the type of its definition. Lowering leaves none. */
  composite: {
    readonly definition: object;
    readonly attributes: object;
    readonly results?: readonly Type[];
  };
  /** One result of a node that has several. */
  result: { readonly index: number };
  kernel: KernelCall;
}

export type Kind = keyof Primitives;
export type Operation<K extends Kind = Kind> = {
  [P in K]: { readonly kind: P } & Primitives[P];
}[K];

/** A tensor in a trace, and the primitive that computes it. Values never change. */
export interface Value<K extends Kind = Kind> {
  readonly operation: Operation<K>;
  readonly operands: readonly Value[];
  readonly dtype: DType;
  readonly shape: readonly Dim[];
  /** True if it is the same in every call. */
  readonly isFixed: boolean;
  readonly origin: Origin | undefined;
}

let origin: Origin | undefined;

/** Runs `build`, whose values then carry the label of `node` into their steps' errors and times. */
export function madeBy<T>(node: Origin | undefined, build: () => T): T {
  const outer = origin;
  origin = node;
  try {
    return build();
  } finally {
    origin = outer;
  }
}

export function checkAxisCount(rank: number): void {
  if (rank > MAX_RANK) throw tooMuch(`a tensor has at most ${MAX_RANK} axes, not ${rank}`);
}

function checkExtent(shape: readonly Dim[]): void {
  checkAxisCount(shape.length);
  let span = 1;
  for (const size of shape) {
    span *= Math.max(present(size), 1);
    if (!isNumber(size)) size.scope.open?.noteSize(size);
  }
  if (span <= MAX_ELEMENTS) return;
  throw tooMuch(`a tensor has at most 2^48 elements, but one would be ${format(shape)}`);
}

export function make(
  operation: Operation,
  operands: readonly Value[],
  dtype: DType,
  shape: readonly Dim[],
): Value {
  checkExtent(shape);
  const isFixed =
    operation.kind !== 'parameter' &&
    !(operation.kind === 'convert' && operation.isRepeated) &&
    operands.every((operand) => operand.isFixed) &&
    !shape.some(isExpression) &&
    !Object.values('attributes' in operation ? operation.attributes : operation).some(
      hasExpression,
    );
  return { operation, operands, dtype, shape, isFixed, origin };
}

function hasExpression(field: unknown): boolean {
  return Array.isArray(field) ? field.some(isExpression) : isExpression(field);
}

/** An input whose sizes are settled. Nothing folds through it. */
export function argument(dtype: DType, shape: readonly number[]): Value {
  return make({ kind: 'parameter', name: '' }, [], dtype, shape);
}

export function is<K extends Kind>(value: Value | undefined, kind: K): value is Value & Value<K> {
  return value?.operation.kind === kind;
}

export function operand(value: Pick<Value, 'operands'>, position = 0): Value {
  return value.operands[position] as Value;
}

/** The size of an axis, which may count from the end. */
export function sizeOf(value: Value, axis: number): Dim {
  return value.shape.at(axis) as Dim;
}

/** `[0, 1, …, count - 1]`, each plus `first`. */
export function axesFrom(first: number, count: number): number[] {
  const axes: number[] = [];
  for (let index = 0; index < count; index++) axes.push(first + index);
  return axes;
}

/** The same axes, from the first to the last. */
export function ascending(axes: readonly number[]): number[] {
  return axes.toSorted((a, b) => a - b);
}

export function isFloat(dtype: DType): boolean {
  return DTYPES[dtype].kind === 'float';
}

export function isInteger(dtype: DType): boolean {
  return DTYPES[dtype].kind === 'signed' || DTYPES[dtype].kind === 'unsigned';
}

/** The least and the greatest value of an integer or bool dtype. */
export function rangeOf(dtype: DType): [bigint, bigint] {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'bool') return [0n, 1n];
  const limit = 1n << BigInt(kind === 'signed' ? bits - 1 : bits);
  return [kind === 'signed' ? -limit : 0n, limit - 1n];
}

export function describe({ dtype, shape }: Value): string {
  return `${dtype} ${format(shape)}`;
}
