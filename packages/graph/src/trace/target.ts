import type { Tensor } from '@tensorport/core';
import type { BriefRun, Steps, TensorType } from '@tensorport/core/backend';
import type { DirectRun } from '../executor/plan.js';
import type { Sizes } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import type { SaveRequest } from '../model/source.js';
import type { Lowered } from '../passes/lower.js';
import type { FrontEnd } from './front-end.js';

/** One of the two ways out of a graph: steps for any sizes, or StableHLO for fixed ones. */
export interface Target {
  /** Whether one program serves all sizes, so that a trace can leave far more of them open. */
  readonly takesAnySize: boolean;
  /** The most nodes that one program computes. */
  readonly longestStage: number;
  /** Whether it takes a size that the model declares for an input as a constant. */
  isFixed(declared: number | string): declared is number;
  /** Runs the passes that suit it. */
  lower(values: readonly Value[]): Steps<Lowered>;
  /** Gives the values that were lowered, and no others. It may donate `inputs`. */
  run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]>;
  prepare(program: Lowered, sizes: Sizes, signal: AbortSignal | undefined): Promise<void>;
  prepareBrief?(program: Lowered, sizes: Sizes, types: readonly TensorType[]): BriefRun | undefined;
  prepareRerun?(program: Lowered, sizes: Sizes): DirectRun | undefined;
  save(request: SaveRequest, frontEnd: FrontEnd): Promise<void>;
  /** Call it once no other call is under way. */
  dispose(): Promise<void>;
}
