// What the executor runs. A traced model, a saved one and one that a client takes whole all come as these.

import type { DType, HostTensor, Tensor } from '@tensorport/core';
import type { BriefRun, Steps, TensorType } from '@tensorport/core/backend';
import type { Sizes } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import type { ValueSpec } from '../values.js';
import type { Frame } from './frame.js';
import type { Texts } from './texts.js';

/** An input or an output of a graph. A file may leave out its type or its rank. */
export interface Port {
  readonly name: string;
  readonly dtype: DType | undefined;
  readonly shape: readonly (number | string)[] | undefined;
  /** Absent for a tensor of numbers. Otherwise the dtype and the shape are those of what it holds. */
  readonly form?: Form | undefined;
}

/** How a value differs from a tensor of numbers. */
export interface Form extends Pick<ValueSpec, 'keys' | 'isSequence' | 'isOptional'> {
  /** Set if its elements are the codes of strings. */
  readonly isText?: true;
}

/** A stretch of a model that runs as one program. It ends where a shape depends on data. */
export interface Stage {
  /** The plan that serves the values in `frame`, which it may have to read. */
  match(frame: Frame, signal: AbortSignal | undefined): Promise<Match>;
  /** The plans that may serve a frame that has shapes alone. There are none if that takes a value. */
  foresee(frame: Frame, signal: AbortSignal | undefined): Promise<readonly Match[]>;
}

/** A plan, with the sizes of a call that it serves. */
export interface Match {
  readonly plan: Plan;
  readonly sizes: Sizes;
}

/** What a stage does for some calls. Its names are those of values in the frame. */
export interface Plan {
  /** Absent if no result takes any arithmetic. */
  readonly program?: Program | undefined;
  /** Results that are inputs under another name, each with the input's. */
  readonly renamed?: Iterable<readonly [string, string]>;
  /** Results that follow from the sizes. */
  readonly derived?: Iterable<readonly [string, Value<'literal'>]>;
  /** The values that are read after the program has started. It may overwrite any other. */
  readonly kept: ReadonlySet<string>;
  /** Run in order, once the results are there. */
  readonly frameSteps?: readonly FrameStep[] | undefined;
  /** Runs after those, and before the next stage. */
  readonly loop?: LoopPlan<Stage> | undefined;
  /** Absent if the results are the outputs. */
  readonly next?: Stage | undefined;
}

/** Checks and takes its inputs at once. It gives nothing, with nothing done, if its program has been dropped. */
export type DirectRun = (
  inputs: readonly (Tensor | HostTensor)[],
  donate: readonly Tensor[],
) => Promise<Tensor[]> | undefined;

/** The part of a plan that runs on a client. */
export interface Program {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** Gives one tensor for each of `outputs`. It may donate `inputs`, which the caller then disposes. */
  run(inputs: readonly Tensor[], sizes: Sizes, signal: AbortSignal | undefined): Promise<Tensor[]>;
  /** Does all that a first run with these sizes would wait for. */
  prepare(sizes: Sizes, signal: AbortSignal | undefined): Promise<void>;
  /** For repeats of a finished run, on host arrays of these types. */
  prepareBrief?(types: readonly TensorType[], sizes: Sizes): BriefRun | undefined;
  /** For repeats of a finished run, on any inputs of the same types. */
  prepareRerun?(sizes: Sizes): DirectRun | undefined;
  /** What `run` would give. A program with no stage after it need not say. */
  outputTypes?(sizes: Sizes): readonly TensorType[];
}

/** What the executor can do with sequences and optionals. A position or a length is a last input. */
export type SequenceOperation =
  | { readonly kind: 'construct'; readonly dtype: DType }
  | { readonly kind: 'emptyOptional' | 'length' | 'at' | 'insert' | 'erase' }
  | { readonly kind: 'concat'; readonly axis: number; readonly addsAxis: boolean }
  | { readonly kind: 'split'; readonly axis: number; readonly keepsAxis: boolean };

/** Work in JavaScript, for what no primitive can do. Its results may have any shape. */
export interface HostOperation {
  readonly kind: 'host';
  compute(
    inputs: readonly HostTensor[],
    texts: Texts,
  ): Steps<readonly HostTensor[]> | Promise<Steps<readonly HostTensor[]>>;
}

/** An operation on values in the frame. Its inputs leave the frame. */
export interface FrameStep {
  readonly label: string;
  readonly operation: SequenceOperation | HostOperation;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** A loop that runs between two stages. */
export interface LoopPlan<Body> {
  readonly label: string;
  readonly limit: string | undefined;
  readonly condition: string | undefined;
  /** Whether only the trip count can end it, once it has begun. */
  readonly isSteady: boolean;
  /** The body's input for the number of the iteration. */
  readonly counter: Port;
  /** Set if the body takes that number as a size, and so needs no tensor of it. */
  readonly isCounterSize?: boolean;
  readonly carried: readonly string[];
  /** What else the body reads, apart from fixed values. */
  readonly captures: readonly string[];
  readonly body: Body;
  /** Whether to go on, then the carried values, then those that are stacked. */
  readonly bodyOutputs: readonly Port[];
  readonly outputs: readonly string[];
}
