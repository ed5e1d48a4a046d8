import { channel } from 'node:diagnostics_channel';
import type { Client, Kernels, Tensor } from '@tensorport/core';
import { paced, Queue } from '@tensorport/core/backend';
import { Sizes } from '../ir/scope.js';
import type { Value } from '../ir/value.js';
import { verifyStatus } from '../passes/collect-checks.js';
import { assignBlame } from './conflicts.js';
import type { Frame } from './frame.js';
import { Loop } from './loop.js';
import { factsOf } from './parameters.js';
import { type Entry, type LoopPlan, type Route, type Trace, trace } from './trace.js';
import type { Variants } from './variants.js';

const MAX_TRACES = 64;

const traces = channel('tensorport:trace');

/** What all the stages on a route share. */
export interface Surroundings {
  readonly route: Route;
  readonly client: Client;
  readonly kernels: Kernels;
  readonly variants: Variants;
  /** Aborts when the model's disposal starts. */
  readonly closing: AbortSignal;
}

/** A trace, with what comes after it. */
interface Path {
  readonly trace: Trace;
  readonly loop: Loop | undefined;
  readonly next: Stage | undefined;
}

/** A path whose trace admits a call, with that call's sizes. */
interface Match extends Path {
  readonly sizes: Sizes;
}

/** A stretch of a graph that runs as one program. It ends where a shape depends on data. */
export class Stage {
  readonly #surroundings: Surroundings;
  readonly #names: ReadonlySet<string>;
  readonly #tracing = new Queue(1);
  /** The oldest first, so that a call stays with the trace that has its variants. */
  readonly #paths = new Set<Path>();
  /** The same paths, in order of last use. */
  readonly #recent = new Set<Path>();
  #entry: Entry;

  constructor(surroundings: Surroundings, entry: Entry) {
    this.#surroundings = surroundings;
    this.#entry = entry;
    this.#names = new Set(entry.parameters.map(({ name }) => name));
  }

  /** Runs this stage and those after it, which leaves the route's outputs in `frame`. */
  async run(frame: Frame, signal: AbortSignal | undefined): Promise<void> {
    let stage: Stage | undefined = this;
    while (stage) stage = await stage.#step(frame, signal);
  }

  /** Puts this stage's results in `frame`, and returns the next stage if there is one. */
  async #step(frame: Frame, signal: AbortSignal | undefined): Promise<Stage | undefined> {
    frame.keepOnly(this.#names);
    const { trace, loop, next, sizes } = await this.#match(frame, signal);
    if (trace.computed.length > 0) await this.#compute(trace, sizes, frame, signal);
    for (const [name, source] of trace.renamed) frame.hold(name, frame.tensor(source).clone());
    derive(trace, sizes, frame);
    await loop?.run(frame, signal);
    return next;
  }

  /** Compiles for a frame that has shapes alone, up to the first stage that needs a value. */
  async prepare(frame: Frame, signal: AbortSignal | undefined): Promise<void> {
    let stage: Stage | undefined = this;
    while (stage) stage = await stage.#prepareStep(frame, signal);
  }

  /** Like `#step`, with shapes in the place of tensors. Only a run shows those that a loop leaves. */
  async #prepareStep(frame: Frame, signal: AbortSignal | undefined): Promise<Stage | undefined> {
    const match = await this.#tracing.run(signal, async () =>
      this.#lacksValues(frame) ? undefined : (this.#find(frame) ?? this.#trace(frame, signal)),
    );
    if (!match) return undefined;
    const { trace, loop, next, sizes } = match;
    const { program, computed } = trace;
    if (computed.length > 0) await this.#surroundings.variants.prepare(program, sizes, signal);
    for (const [position, name] of computed.entries()) {
      const { dtype, shape } = program.outputs[position] as Value;
      frame.set(name, { dtype, shape: shape.map(sizes.of) });
    }
    for (const [name, source] of trace.renamed) frame.share(name, frame.get(source));
    derive(trace, sizes, frame);
    return loop ? undefined : next;
  }

  async #compute(
    { program, computed }: Trace,
    sizes: Sizes,
    frame: Frame,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const inputs = program.parameters.map(({ operation }) => frame.tensor(operation.name));
    const outputs = await this.#surroundings.variants.run(program, sizes, inputs, signal);
    for (const [position, name] of computed.entries())
      frame.hold(name, outputs[position] as Tensor);
    using status = outputs[computed.length]?.as('int64');
    if (status) verifyStatus(program.checks, await status.read(), sizes);
  }

  async #match(frame: Frame, signal: AbortSignal | undefined): Promise<Match> {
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

  #lacksValues(frame: Frame): boolean {
    const { parameters } = this.#entry;
    return parameters.some(({ name, elements }) => elements && !frame.get(name).elements);
  }

  #find(frame: Frame): Match | undefined {
    for (const path of this.#paths) {
      const sizes = new Sizes(factsOf(path.trace.parameters, frame));
      if (!path.trace.scope.admits(sizes)) continue;
      this.#recent.delete(path);
      this.#recent.add(path);
      return { ...path, sizes };
    }
    return undefined;
  }

  #keep(path: Path): void {
    this.#paths.add(path);
    this.#recent.add(path);
    if (this.#paths.size <= MAX_TRACES) return;
    const [stalest] = this.#recent;
    this.#paths.delete(stalest as Path);
    this.#recent.delete(stalest as Path);
  }

  /** Adds a trace for this call, or else learns of parameters that have to be read. */
  async #trace(frame: Frame, signal: AbortSignal | undefined): Promise<Match | undefined> {
    const { route, kernels } = this.#surroundings;
    const start = performance.now();
    const entry = this.#entry;
    const result = await paced(trace(route, entry, frame, kernels), signal).catch(
      async (error: unknown) => {
        throw entry.isAsDeclared ? await paced(assignBlame(error, route, entry, frame)) : error;
      },
    );
    if ('reads' in result) {
      const parameters = this.#entry.parameters.map((parameter) =>
        result.reads.includes(parameter.name)
          ? { ...parameter, elements: 'read' as const }
          : parameter,
      );
      this.#entry = { ...this.#entry, parameters };
      return undefined;
    }
    const next = result.next && new Stage(this.#surroundings, result.next);
    const loop = result.loop && this.#loop(result.loop);
    this.#keep({ trace: result, loop, next });
    const shapes = Object.fromEntries(
      [...this.#names].map((name) => [name, frame.get(name).shape]),
    );
    const { products } = result.program;
    traces.publish({ shapes, products, milliseconds: performance.now() - start });
    return { trace: result, loop, next, sizes: new Sizes(factsOf(result.parameters, frame)) };
  }

  /** A loop's body is a route of its own, on the same weights. */
  #loop(plan: LoopPlan): Loop {
    const route = { ...this.#surroundings.route, outputs: plan.bodyOutputs };
    const body = new Stage({ ...this.#surroundings, route }, plan.body);
    return new Loop(plan, this.#surroundings, (frame, signal) => body.run(frame, signal));
  }
}

/** Puts the results that follow from sizes alone in `frame`. */
function derive({ derived }: Trace, sizes: Sizes, frame: Frame): void {
  for (const [name, { dtype, shape, operation }] of derived) {
    const elements = operation.elements.map((x) => (typeof x === 'object' ? sizes.of(x) : x));
    frame.set(name, { dtype, shape: shape.map(sizes.of), elements });
  }
}
