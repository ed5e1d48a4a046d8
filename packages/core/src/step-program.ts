// The program format `steps`: a graph's primitives in order, for a backend that runs them with no
// compile. Its source is a `StepProgram` as JSON.

import type { DType } from './dtypes.js';

/**
 * A size or an offset: a number, or the element at this position of the program's sizes.
 * @public
 */
export type StepSize = number | { readonly at: number };

/**
 * The type of a value in a program of steps.
 * @public
 */
export interface StepType {
  readonly dtype: DType;
  readonly shape: readonly StepSize[];
}

type Reducer = 'add' | 'multiply' | 'maximum' | 'minimum';

interface Sliding {
  readonly strides: readonly number[];
  readonly dilations: readonly number[];
}

/**
 * The attributes of each kind of step. The function in `@tensorport/graph` that builds a primitive says
 * what it means.
 * @public
 */
export interface StepAttributes {
  /** A string is a number that JSON lacks: `NaN`, `Infinity`, `-Infinity`, `-0` or a long integer. */
  literal: { readonly elements: readonly (StepSize | string)[] };
  iota: { readonly axis: number };
  /** Its operands have the shape of its result. */
  elementwise: { readonly name: string };
  convert: unknown;
  bitcast: unknown;
  broadcast: { readonly axes: readonly number[] };
  reshape: unknown;
  transpose: { readonly permutation: readonly number[] };
  slice: { readonly starts: readonly StepSize[]; readonly steps: readonly number[] };
  concat: { readonly axis: number };
  pad: { readonly before: readonly StepSize[] };
  gather: { readonly axis: number };
  scatter: { readonly reducer: Reducer | 'replace' };
  argsort: unknown;
  cumulative: { readonly reducer: Reducer; readonly axis: number };
  /**
   * Its operands are the rows, the first state and any others. `body` takes a state, a row and those
   * others, gives the next state, and reads the sizes of the program around it.
   */
  scan: { readonly body: StepFunction };
  reduce: { readonly reducer: Reducer; readonly axes: readonly number[] };
  mean: { readonly axes: readonly number[] };
  window: Sliding & { readonly reducer: Reducer; readonly sizes: readonly number[] };
  dot: { readonly batchRank: number };
  conv: Sliding & { readonly groups: number };
  /**
   * Gives its first operand, if every element of its second lies from `low` to `high`. Otherwise the run
   * is an `INVALID_ARGUMENT` with the text `problem`, whose `{found}`, `{low}` and `{high}` are filled in.
   */
  check: { readonly low: StepSize; readonly high: StepSize; readonly problem: string };
  /** A composite, by the `target` that `client.kernels` gives it. */
  kernel: {
    readonly target: string;
    readonly attributes: Readonly<
      Record<string, boolean | StepSize | string | readonly (StepSize | string)[]>
    >;
  };
}

/**
 * One step. Values are numbered in order: the parameters, and then each step's results.
 * @public
 */
export type Step = {
  [K in keyof StepAttributes]: { readonly kind: K } & StepAttributes[K];
}[keyof StepAttributes] & {
  readonly operands: readonly number[];
  readonly results: readonly StepType[];
  /** The model's node that made it, for errors and profiles. */
  readonly label?: string;
};

/**
 * Steps from some values to others.
 * @public
 */
export interface StepFunction {
  readonly parameters: readonly StepType[];
  readonly steps: readonly Step[];
  readonly outputs: readonly number[];
}

/**
 * A program in the format `steps`. If `sizeCount` is above 0, its first parameter is the sizes, as int64
 * `[sizeCount]`. Nothing ties them to the other inputs, so a backend checks every step in every run.
 * @public
 */
export interface StepProgram extends StepFunction {
  readonly sizeCount: number;
}

/**
 * One step of a run, as the channel `tensorport:steps` lists it.
 * @public
 */
export interface StepTime {
  /** The step's kind or its kernel's target. A `copy` puts an operand or an output in order. */
  readonly kind: string;
  /** The model's node that made it, or empty. */
  readonly label: string;
  /** Its position in its program. */
  readonly step: number;
  /** On the system's monotonic clock. */
  readonly startMs: number;
  readonly ms: number;
  /** The part of `ms` that was divided into tasks. */
  readonly dividedMs: number;
  /** The multiplications and additions of its matrix products and convolutions. */
  readonly operations: number;
  readonly tasks: number;
  /** How many of the tasks its busiest thread gets, if all threads are as fast. */
  readonly waves: number;
  /** The thread that led it, by a number from 1. */
  readonly thread: number;
}
