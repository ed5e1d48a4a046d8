import { channel } from 'node:diagnostics_channel';
import { paced, Queue } from '@tensorport/core/backend';
import type { Frame } from '../executor/frame.js';
import type { Match, Plan, Program, Stage } from '../executor/plan.js';
import { Sizes } from '../ir/scope.js';
import type { Entry } from './front-end.js';
import { factsOf } from './parameters.js';
import type { Target } from './target.js';
import { type Trace, trace } from './trace.js';

const MAX_TRACES = 64;

const traces = channel('tensorport:trace');

let stageCount = 0;

/** A plan, and what a call must meet to run on it. */
interface TracedPlan extends Plan, Pick<Trace, 'parameters' | 'scope'> {}

/** A stage that traces its segment for each new kind of call. */
export class TracedStage implements Stage {
  readonly #id = stageCount++;
  readonly #target: Target;
  readonly #tracing = new Queue(1);
  /** The oldest first, so that a call stays with the trace that has its programs. */
  readonly #plans = new Set<TracedPlan>();
  /** The same plans, in order of last use. */
  readonly #recent = new Set<TracedPlan>();
  #entry: Entry;

  constructor(entry: Entry, target: Target) {
    this.#entry = entry;
    this.#target = target;
  }

  async match(frame: Frame, signal: AbortSignal | undefined): Promise<Match> {
    for (;;) {
      const entry = this.#entry;
      for (const { name, elements } of entry.parameters) {
        if (elements === 'read') await frame.read(name, signal);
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
    for (const plan of this.#plans) {
      const sizes = new Sizes(factsOf(plan.parameters, frame));
      if (!plan.scope.admits(sizes)) continue;
      this.#recent.delete(plan);
      this.#recent.add(plan);
      return { plan, sizes };
    }
    return undefined;
  }

  #keep(plan: TracedPlan): void {
    this.#plans.add(plan);
    this.#recent.add(plan);
    if (this.#plans.size <= MAX_TRACES) return;
    const [stalest] = this.#recent;
    this.#plans.delete(stalest as TracedPlan);
    this.#recent.delete(stalest as TracedPlan);
  }

  /** Adds a trace for this call, or else learns of parameters that have to be read. */
  async #trace(frame: Frame, signal: AbortSignal | undefined): Promise<Match | undefined> {
    const start = performance.now();
    const result = await paced(trace(this.#entry, frame, this.#target), signal);
    if ('reads' in result) {
      const parameters = this.#entry.parameters.map((parameter) =>
        result.reads.includes(parameter.name)
          ? { ...parameter, elements: 'read' as const }
          : parameter,
      );
      this.#entry = { ...this.#entry, parameters };
      return undefined;
    }
    const plan = planOf(result, this.#target);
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

function planOf(traced: Trace, target: Target): TracedPlan {
  const { parameters, scope, renamed, derived, loop, next } = traced;
  return {
    parameters,
    scope,
    program: traced.computed.length > 0 ? programOf(traced, target) : undefined,
    renamed,
    derived,
    kept: new Set([...traced.results, ...derived.keys()]),
    loop: loop && { ...loop, body: new TracedStage(loop.body, target) },
    next: next && new TracedStage(next, target),
  };
}

function programOf({ program, computed }: Trace, target: Target): Program {
  const results = program.outputs.slice(0, computed.length);
  return {
    inputs: program.parameters.map(({ operation }) => operation.name),
    outputs: computed,
    run: (inputs, sizes, signal) => target.run(program, sizes, inputs, signal),
    prepare: (sizes, signal) => target.prepare(program, sizes, signal),
    outputTypes: (sizes) =>
      results.map(({ dtype, shape }) => ({ dtype, shape: shape.map(sizes.of) })),
  };
}
