import { setImmediate } from 'node:timers/promises';
import { type Client, hostTensor, TensorportError } from '@tensorport/core';
import { badFile, quote, within } from '../errors.js';
import { checkOneNumber } from '../ops/arguments.js';
import type { Port } from '../read/graph.js';
import { Frame } from './frame.js';
import { Stack } from './stack.js';
import type { LoopPlan } from './trace.js';

/** Exporters write a `while` with a greater trip count than this, or with none. It may never end. */
const MAX_SURE_ITERATIONS = 2 ** 24;
/** What such a loop may still do once its model's disposal has started. */
const MAX_LATE_ITERATIONS = 10_000;

/** What a loop needs of its model. */
interface Owner {
  readonly client: Client;
  /** Aborts when the model's disposal starts. */
  readonly closing: AbortSignal;
}

/** Runs a route's stages on a frame. */
type Body = (frame: Frame, signal: AbortSignal | undefined) => Promise<void>;

/** Runs a Loop's body from JavaScript, because a running program cannot be cancelled. */
export class Loop {
  readonly #plan: LoopPlan;
  readonly #client: Client;
  readonly #closing: AbortSignal;
  readonly #body: Body;
  /** The body's outputs: whether to go on, the carried values, and those that are stacked. */
  readonly #going: Port;
  readonly #updates: readonly Port[];
  readonly #scanned: readonly Port[];

  constructor(plan: LoopPlan, { client, closing }: Owner, body: Body) {
    this.#plan = plan;
    this.#client = client;
    this.#closing = closing;
    this.#body = body;
    this.#going = plan.bodyOutputs[0] as Port;
    this.#updates = plan.bodyOutputs.slice(1, 1 + plan.carried.length);
    this.#scanned = plan.bodyOutputs.slice(1 + plan.carried.length);
  }

  /** Puts the node's outputs in `frame`, which holds the carried values meanwhile. */
  async run(frame: Frame, signal: AbortSignal | undefined): Promise<void> {
    const { label, limit, condition, carried, outputs, isSteady } = this.#plan;
    const count = limit ? await this.#numberIn(frame, limit, signal) : Infinity;
    const stacks = this.#scanned.map((port) => new Stack(port, label, isSteady ? count : 0));
    let isGoing = !condition || (await this.#numberIn(frame, condition, signal)) !== 0;
    let grace = count > MAX_SURE_ITERATIONS ? MAX_LATE_ITERATIONS : Infinity;
    for (let iteration = 0; isGoing && iteration < count; iteration++) {
      await setImmediate();
      signal?.throwIfAborted();
      if (this.#closing.aborted && grace-- === 0) throw cutShort(label);
      isGoing = await this.#iterate(iteration, frame, stacks, signal);
    }
    for (const [at, name] of outputs.entries()) {
      if (name === '') continue;
      const stack = stacks[at - carried.length];
      if (stack) frame.hold(name, await stack.toTensor(this.#client, signal));
      else frame.share(name, frame.get(carried[at] as string));
    }
  }

  /** Returns whether the body asks for another iteration. */
  async #iterate(
    iteration: number,
    outer: Frame,
    stacks: readonly Stack[],
    signal: AbortSignal | undefined,
  ): Promise<boolean> {
    const { counter, captures, carried } = this.#plan;
    using frame = new Frame();
    for (const name of [...captures, ...carried]) frame.share(name, outer.get(name));
    // As a tensor, the iteration's number is data like any other, and one program serves them all.
    const number = hostTensor('int64', counter.shape?.length ? [1] : [], [BigInt(iteration)]);
    frame.hold(counter.name, await this.#client.tensor(number));
    frame.get(counter.name).elements = [iteration];

    await this.#body(frame, signal);
    for (const [at, { name }] of this.#updates.entries()) {
      this.#carry(outer, carried[at] as string, frame, name);
    }
    for (const stack of stacks) await stack.push(frame.tensor(stack.name), signal);
    return (await this.#numberIn(frame, this.#going.name, signal)) !== 0;
  }

  #carry(outer: Frame, name: string, frame: Frame, update: string): void {
    const [before, after] = [outer.get(name), frame.get(update)];
    if (before.dtype !== after.dtype) {
      const problem = `${quote(name)} enters the body as ${before.dtype}, but leaves as ${after.dtype}`;
      throw within(this.#plan.label, badFile(problem));
    }
    outer.share(name, after);
  }

  async #numberIn(frame: Frame, name: string, signal: AbortSignal | undefined): Promise<number> {
    try {
      checkOneNumber(frame.get(name).shape);
    } catch (error) {
      throw within(this.#plan.label, error);
    }
    await frame.read(name, signal);
    return Number(frame.get(name).elements?.[0]);
  }
}

function cutShort(label: string): TensorportError {
  const detail = `${label} did not end within ${MAX_LATE_ITERATIONS} iterations of the model's disposal.`;
  return new TensorportError('DISPOSED', detail, { fix: 'Await the run first.' });
}
