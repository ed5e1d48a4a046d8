import type { Client, Kernels } from '@tensorport/core';
import { importModule, paced, type Steps } from '@tensorport/core/backend';
import type { ModelOptions } from './api.js';
import type { Stage } from './executor/plan.js';
import { RANDOM_KEY } from './executor/random-keys.js';
import { isContainer } from './model/signature.js';
import type { Call, ModelSource, SaveRequest } from './model/source.js';
import { StepTarget } from './targets/steps.js';
import type { FrontEnd } from './trace/front-end.js';
import type { Parameter } from './trace/parameters.js';
import { SharedStages } from './trace/shared-stages.js';
import type { TraceBudget } from './trace/stage.js';
import type { Target } from './trace/target.js';

/** A caller may choose any subset of the outputs, and of the inputs that are optional. */
const MAX_ROUTES = 64;

/** A model that is traced as its calls come. */
export class TracedSource implements ModelSource {
  readonly draws: boolean;
  readonly #frontEnd: FrontEnd;
  readonly #target: Target;
  readonly #budget: TraceBudget = new Map();
  readonly #kernels: Kernels;
  /** By the inputs that a call gives and the outputs that it wants, in order of last use. */
  readonly #firstStages = new Map<string, Promise<Stage>>();

  /** For a client that takes steps or StableHLO. */
  static async open(
    frontEnd: FrontEnd,
    client: Client,
    { precision }: ModelOptions = {},
  ): Promise<TracedSource> {
    const { denseBfloat16 } = client.kernels;
    const isNarrow = precision === 'bfloat16' && denseBfloat16;
    const kernels = isNarrow ? { ...client.kernels, dense: denseBfloat16 } : client.kernels;
    return new TracedSource(frontEnd, await targetFor(client, kernels), kernels);
  }

  private constructor(frontEnd: FrontEnd, target: Target, kernels: Kernels) {
    this.draws = frontEnd.draws;
    this.#frontEnd = frontEnd;
    this.#target = target;
    this.#kernels = kernels;
  }

  firstStage(call: Call): Promise<Stage> {
    const key = JSON.stringify([
      call.inputs.map(({ name, shape }) => [name, shape.length]),
      call.outputs.map(({ name }) => name),
    ]);
    const stages = this.#firstStages;
    const stage = stages.get(key) ?? paced(this.#startRoute(call));
    stages.delete(key);
    stages.set(key, stage);
    if (stages.size > MAX_ROUTES) stages.delete(stages.keys().next().value as string);
    return stage;
  }

  save(request: SaveRequest): Promise<void> {
    return this.#target.save(request, this.#frontEnd);
  }

  dispose(): Promise<void> {
    this.#firstStages.clear();
    this.#budget.clear();
    return this.#target.dispose();
  }

  *#startRoute({ inputs, outputs }: Call): Steps<Stage> {
    const segment = yield* this.#frontEnd.start(outputs, {
      longestStage: this.#target.longestStage,
      kernels: this.#kernels,
    });
    const parameters = inputs.map((input): Parameter => {
      const { name, shape } = input;
      if (isContainer(input)) return { name };
      return { name, shape: shape.map((size) => (this.#target.isFixed(size) ? size : undefined)) };
    });
    if (this.draws) parameters.push({ name: RANDOM_KEY.name, shape: [...RANDOM_KEY.shape] });
    return yield* new SharedStages(this.#target, this.#budget).hold({ segment, parameters });
  }
}

async function targetFor(client: Client, kernels: Kernels): Promise<Target> {
  if (client.formats.includes('steps')) return new StepTarget(client, kernels);
  const { PaddedTarget } = await importModule('padding', () => import('./targets/padded.js'));
  return new PaddedTarget(client, kernels);
}
