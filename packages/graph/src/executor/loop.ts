import { type Client, type DType, hostTensor, TensorportError } from '@tensorport/core';
import { giveWay } from '@tensorport/core/backend';
import { badFile, invalid, quote, within } from '../errors.js';
import { type Dim, format, isNumber } from '../ir/dim.js';
import { Frame, type Slot } from './frame.js';
import type { LoopPlan, Port, Stage } from './plan.js';
import { Stack } from './stack.js';

/** Exporters write a `while` with a greater trip count than this, or with none. It may never end. */
const MAX_SURE_ITERATIONS = 2 ** 24;
/** What such a loop may still do once its model's disposal has started. */
const MAX_LATE_ITERATIONS = 10_000;

/** What a loop needs of its executor. */
interface Owner {
  readonly client: Client;
  /** Aborts when the model's disposal starts. */
  readonly closing: AbortSignal;
  run(stage: Stage, frame: Frame, signal: AbortSignal | undefined): Promise<unknown>;
}

/** Runs a loop's body from JavaScript, where it can be aborted and its values may change shape. */
export class Loop {
  readonly #plan: LoopPlan<Stage>;
  readonly #owner: Owner;
  /** The body's outputs: whether to go on, the carried values, and those that are stacked. */
  readonly #going: Port;
  readonly #updates: readonly Port[];
  readonly #scanned: readonly Port[];

  constructor(plan: LoopPlan<Stage>, owner: Owner) {
    this.#plan = plan;
    this.#owner = owner;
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
      await giveWay();
      signal?.throwIfAborted();
      if (this.#owner.closing.aborted && grace-- === 0) throw cutShort(label);
      isGoing = await this.#iterate(iteration, frame, stacks, signal);
    }
    for (const [at, name] of outputs.entries()) {
      if (name === '') continue;
      const stack = stacks[at - carried.length];
      if (stack) frame.hold(name, await stack.toTensor(this.#owner.client, signal));
      else frame.set(name, frame.take(carried[at] as string));
    }
  }

  /** Returns whether the body asks for another iteration. */
  async #iterate(
    iteration: number,
    outer: Frame,
    stacks: readonly Stack[],
    signal: AbortSignal | undefined,
  ): Promise<boolean> {
    const { counter, isCounterSize, captures, carried, label } = this.#plan;
    using frame = new Frame(outer.texts);
    for (const name of captures) frame.share(name, outer.get(name));
    // The body owns the carried values alone, and so may overwrite them.
    for (const name of carried) frame.set(name, outer.take(name));
    const dtypes = carried.map((name) => settledDType(frame.get(name)));
    const shape = counter.shape?.length ? [1] : [];
    if (isCounterSize) frame.set(counter.name, { dtype: 'int64', shape });
    else
      frame.hold(
        counter.name,
        await this.#owner.client.tensor(hostTensor('int64', shape, [iteration])),
      );
    frame.get(counter.name).elements = [iteration];

    await this.#owner.run(this.#plan.body, frame, signal);
    for (const [at, { name }] of this.#updates.entries()) {
      const [before, after] = [dtypes[at], settledDType(frame.get(name))];
      if (before && after && before !== after) {
        const problem = `${quote(carried[at] as string)} enters the body as ${before}, but leaves as ${after}`;
        throw within(label, badFile(problem));
      }
      outer.set(carried[at] as string, frame.take(name));
    }
    for (const stack of stacks) await stack.push(frame.tensor(stack.name), signal);
    return (await this.#numberIn(frame, this.#going.name, signal)) !== 0;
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

/** A container that is empty may yet take any dtype. */
function settledDType({ dtype, sequence, isEmptyOptional }: Slot): DType | undefined {
  return isEmptyOptional || sequence?.length === 0 ? undefined : dtype;
}

/** For a loop's trip count or condition. An open size passes, and is checked when the loop runs. */
export function checkOneNumber(shape: readonly Dim[]): void {
  if (shape.every((size) => !isNumber(size) || size === 1)) return;
  throw invalid(
    `a trip count or a condition must be one number, but has the shape ${format(shape)}`,
  );
}

function cutShort(label: string): TensorportError {
  const detail = `${label} did not end within ${MAX_LATE_ITERATIONS} iterations of the model's disposal.`;
  return new TensorportError('DISPOSED', detail, { fix: 'Await the run first.' });
}
