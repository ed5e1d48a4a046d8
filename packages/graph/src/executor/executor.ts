import type { Client, Tensor } from '@tensorport/core';
import type { Frame } from './frame.js';
import { runFrameStep } from './frame-steps.js';
import { Loop } from './loop.js';
import type { Match, Stage } from './plan.js';

/** Takes a frame through stages, with one trip to the client for each. */
export class Executor {
  readonly client: Client;
  readonly #closing = new AbortController();

  constructor(client: Client) {
    this.client = client;
  }

  /** Aborts when the model's disposal starts. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Tells loops that may never end by themselves that the model is being disposed. */
  windDown(): void {
    this.#closing.abort();
  }

  /** Runs `first` and the stages after it, which leaves the outputs in `frame`. Gives the first's match. */
  async run(first: Stage, frame: Frame, signal: AbortSignal | undefined): Promise<Match> {
    let opening: Match | undefined;
    for (let stage: Stage | undefined = first; stage; ) {
      const match: Match = await stage.match(frame, signal);
      opening ??= match;
      const { frameSteps = [], loop, next } = match.plan;
      await compute(match, frame, signal);
      for (const step of frameSteps) await runFrameStep(step, frame, this.client, signal);
      if (loop) await new Loop(loop, this).run(frame, signal);
      stage = next;
    }
    return opening as Match;
  }

  /** Prepares programs for a frame that has shapes alone, up to a loop, a step on the frame or a value. */
  async prepare(first: Stage, frame: Frame, signal: AbortSignal | undefined): Promise<void> {
    for (let stage: Stage | undefined = first; stage; ) {
      const matches: readonly Match[] = await stage.foresee(frame, signal);
      for (const { plan, sizes } of matches) await plan.program?.prepare(sizes, signal);
      const [match] = matches;
      if (!match || match.plan.loop || match.plan.frameSteps?.length) return;
      describeResults(match, frame);
      stage = match.plan.next;
    }
  }
}

/** Puts a plan's results in `frame`. What is not kept leaves it first, so that a run can own it alone. */
async function compute(match: Match, frame: Frame, signal: AbortSignal | undefined): Promise<void> {
  const { program, kept } = match.plan;
  addKnownResults(match, frame);
  const names = program?.inputs ?? [];
  const inputs = names.map((name) =>
    kept.has(name) ? frame.tensor(name).clone() : frame.tensor(name),
  );
  // A saved file may name an input twice, so none leaves the frame until all are found.
  for (const name of names) if (!kept.has(name)) frame.take(name);
  frame.keepOnly(kept);
  if (!program) return;
  try {
    const outputs = await program.run(inputs, match.sizes, signal);
    for (const [at, name] of program.outputs.entries()) frame.hold(name, outputs[at] as Tensor);
  } finally {
    for (const input of inputs) input.dispose();
  }
}

/** Like `compute`, with types in the place of tensors. */
function describeResults(match: Match, frame: Frame): void {
  const { program } = match.plan;
  addKnownResults(match, frame);
  for (const [at, type] of program?.outputTypes?.(match.sizes).entries() ?? []) {
    frame.set(program?.outputs[at] as string, type);
  }
}

function addKnownResults({ plan, sizes }: Match, frame: Frame): void {
  for (const [name, source] of plan.renamed ?? []) frame.share(name, frame.get(source));
  for (const [name, { dtype, shape, operation }] of plan.derived ?? []) {
    const elements = operation.elements.map((x) => (typeof x === 'object' ? sizes.of(x) : x));
    frame.set(name, { dtype, shape: shape.map(sizes.of), elements });
  }
}
