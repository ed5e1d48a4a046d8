import { channel } from 'node:diagnostics_channel';
import { paced, Queue, type Steps } from '@tensorport/core/backend';
import type { Frame } from '../executor/frame.js';
import type { Match, Plan, Program, Stage } from '../executor/plan.js';
import { OpenScope } from '../ir/open-scope.js';
import { type Fact, Scope, Sizes } from '../ir/scope.js';
import type { Entry } from './front-end.js';
import { factsOf, type Parameter } from './parameters.js';
import type { Target } from './target.js';
import { type Trace, trace } from './trace.js';

/** A call looks through those of its stage one by one. */
const MAX_TRACES_OF_STAGE = 64;
const MAX_TRACES_OF_MODEL = 4096;

const traces = channel('tensorport:trace');

let stageCount = 0;

/** A plan, and what a call must meet to run on it. */
interface TracedPlan extends Plan, Pick<Trace, 'parameters' | 'scope'> {
  /** The stages that it leads to. */
  readonly held: readonly TracedStage[];
}

/** All of a model's plans in order of last use, each with its stage. */
export type TraceBudget = Map<TracedPlan, TracedStage>;

/** What a stage shares with the others of its route. */
export interface Surroundings {
  readonly target: Target;
  readonly budget: TraceBudget;
  /** The stage for an entry. It is shared until each `hold` has had its `release`. */
  hold(entry: Entry): Steps<TracedStage>;
  release(stages: readonly TracedStage[]): void;
}

/** A stage that traces its segment for each new kind of call. */
export class TracedStage implements Stage {
  readonly #id = stageCount++;
  readonly #around: Surroundings;
  readonly #tracing = new Queue(1);
  /** The oldest first, so that a call stays with the trace that has its programs. */
  readonly #plans = new Set<TracedPlan>();
  #entry: Entry;

  constructor(entry: Entry, around: Surroundings) {
    this.#entry = entry;
    this.#around = around;
  }

  /** Forgets its plans, and gives the stages that they held. */
  clear(): TracedStage[] {
    return [...this.#plans].flatMap((plan) => this.#forget(plan));
  }

  async match(frame: Frame, signal: AbortSignal | undefined): Promise<Match> {
    for (;;) {
      const entry = this.#entry;
      for (const { name, elements } of entry.parameters) {
        if (elements === 'read' && !frame.get(name).elements) await frame.read(name, signal);
      }
      // Another call may have found more to read meanwhile, or made the trace that this one needs.
      const find = (): Match | undefined => (entry === this.#entry ? this.#find(frame) : undefined);
      const match =
        find() ??
        (await this.#tracing.run(signal, async () =>
          entry === this.#entry ? (find() ?? this.#trace(frame, signal)) : undefined,
        ));
      if (match) return match;
    }
  }

  async foresee(frame: Frame, signal: AbortSignal | undefined): Promise<Match[]> {
    const match = await this.#tracing.run(signal, async () =>
      this.#lacksValues(frame) ? undefined : (this.#find(frame) ?? this.#trace(frame, signal)),
    );
    return match ? [match] : [];
  }

  #lacksValues(frame: Frame): boolean {
    const { parameters } = this.#entry;
    return parameters.some(({ name, elements }) => elements && !frame.get(name).elements);
  }

  #find(frame: Frame): Match | undefined {
    let parameters: readonly Parameter[] | undefined;
    let facts: readonly Fact[] = [];
    for (const plan of this.#plans) {
      if (plan.parameters !== parameters) facts = factsOf(plan.parameters, frame);
      parameters = plan.parameters;
      const sizes = new Sizes(facts);
      if (!plan.scope.admits(sizes)) continue;
      this.#around.budget.delete(plan);
      this.#around.budget.set(plan, this);
      return { plan, sizes };
    }
    return undefined;
  }

  #keep(plan: TracedPlan): void {
    const { budget } = this.#around;
    this.#plans.add(plan);
    budget.set(plan, this);
    const isCrowded = this.#plans.size > MAX_TRACES_OF_STAGE;
    if (!isCrowded && budget.size <= MAX_TRACES_OF_MODEL) return;
    for (const [stalest, stage] of budget) {
      if (isCrowded && stage !== this) continue;
      stage.#around.release(stage.#forget(stalest));
      return;
    }
  }

  #forget(plan: TracedPlan): readonly TracedStage[] {
    this.#plans.delete(plan);
    this.#around.budget.delete(plan);
    return plan.held;
  }

  /** Adds a trace for this call, or else learns of parameters that have to be read. */
  async #trace(frame: Frame, signal: AbortSignal | undefined): Promise<Match | undefined> {
    const start = performance.now();
    const { target } = this.#around;
    const scope = target.takesAnySize ? new OpenScope() : new Scope();
    const result = await paced(trace(this.#entry, frame, target, scope), signal);
    if ('reads' in result) {
      this.#entry = reading(this.#entry, result.reads);
      return undefined;
    }
    const plan = await paced(planOf(result, this.#around));
    this.#keep(plan);
    traces.publish({
      stage: this.#id,
      shapes: Object.fromEntries(plan.parameters.map(({ name }) => [name, frame.get(name).shape])),
      products: result.program.products,
      milliseconds: performance.now() - start,
    });
    return { plan, sizes: new Sizes(factsOf(plan.parameters, frame)) };
  }
}

/** The entry, with the elements of these parameters known. */
function reading(entry: Entry, names: readonly string[]): Entry {
  const read = new Set(names);
  const parameters = entry.parameters.map((parameter) =>
    read.has(parameter.name) ? { ...parameter, elements: 'read' as const } : parameter,
  );
  return { ...entry, parameters };
}

function* planOf(traced: Trace, around: Surroundings): Steps<TracedPlan> {
  const { parameters, scope, renamed, derived, frameSteps, loop } = traced;
  const { target } = around;
  // For a compiler the iteration's number is data, so that one program serves them all.
  const isCounterSize = target.takesAnySize;
  const body =
    loop && (yield* around.hold(reading(loop.body, isCounterSize ? [loop.counter.name] : [])));
  const next = traced.next && (yield* around.hold(traced.next));
  return {
    parameters,
    scope,
    program: traced.computed.length > 0 ? programOf(traced, target) : undefined,
    renamed,
    derived,
    kept: new Set([...traced.results, ...derived.keys()]),
    frameSteps,
    loop: loop && body && { ...loop, body, isCounterSize },
    next,
    held: [body, next].filter((stage) => stage !== undefined),
  };
}

function programOf({ program, computed }: Trace, target: Target): Program {
  const results = program.outputs.slice(0, computed.length);
  return {
    inputs: program.parameters.map(({ operation }) => operation.name),
    outputs: computed,
    run: (inputs, sizes, signal) => target.run(program, sizes, inputs, signal),
    prepare: (sizes, signal) => target.prepare(program, sizes, signal),
    prepareBrief: (types, sizes) => target.prepareBrief?.(program, sizes, types),
    prepareRerun: (sizes) => target.prepareRerun?.(program, sizes),
    outputTypes: (sizes) =>
      results.map(({ dtype, shape }) => ({ dtype, shape: shape.map(sizes.of) })),
  };
}
