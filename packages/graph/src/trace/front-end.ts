// What graph asks of a model format. The format turns its own nodes into values, and says where a stage
// must end. Graph decides when to trace, and what becomes of the values.

import type { Kernels } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import type { Frame } from '../executor/frame.js';
import type { FrameStep, LoopPlan, Port } from '../executor/plan.js';
import type { Scope } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import type { Parameter } from './parameters.js';

/** A model, in whatever format it came. */
export interface FrontEnd {
  /** Whether it reads `RANDOM_KEY`. */
  readonly draws: boolean;
  /** What a client that takes steps saves. Others need none. */
  readonly files?: SourceFiles | undefined;
  /**
   * All of the model that `outputs` depend on. A stage ends after `longestStage` nodes that leave work
   * for a run, and `fixed` are values that it has besides its parameters. `kernels` are the client's.
   */
  start(
    outputs: readonly Port[],
    options: {
      readonly longestStage?: number;
      readonly kernels?: Kernels;
      readonly fixed?: ReadonlyMap<string, Value>;
    },
  ): Steps<Segment>;
}

/** The bytes that a model was read from. They last as long as the model. */
export interface SourceFiles {
  readonly format: string;
  /** Its main file, in order. */
  readonly pieces: readonly Uint8Array[];
  /** What it uses of other files. */
  readonly parts: readonly { location: string; offset: number; bytes: Uint8Array }[];
}

/** The rest of a model, from where a stage starts. */
export interface Segment {
  /** How errors name its first node. */
  readonly label: string;
  /** Where it starts. Segments of one `start` that agree in this and in `fixed` are traced alike. */
  readonly place: string;
  /** The values from earlier stages that are the same in every call. */
  readonly fixed: ReadonlyMap<string, Value>;
  /**
   * Traces one stage on the values in `frame`, each of which it gets from `declare`. Or else it names
   * the parameters that must be read first. If it throws, `scope` admits the calls that would fail alike.
   */
  trace(
    parameters: readonly Parameter[],
    frame: Frame,
    scope: Scope,
  ): Steps<Traced | { readonly reads: readonly string[] }>;
}

/** A segment, and what it takes from the frame. */
export interface Entry {
  readonly segment: Segment;
  readonly parameters: readonly Parameter[];
}

/** A loop whose body is still to be traced. */
export type TracedLoop = LoopPlan<Entry>;

/** One stage, as values. */
export interface Traced {
  /** What it puts in the frame as tensors. */
  readonly results: ReadonlyMap<string, Value>;
  /** What it puts there as numbers, which follow from the call's sizes. */
  readonly derived: ReadonlyMap<string, Value<'literal'>>;
  readonly frameSteps?: readonly FrameStep[] | undefined;
  readonly loop?: TracedLoop | undefined;
  /** Absent if the results are the outputs. */
  readonly next: Entry | undefined;
}
