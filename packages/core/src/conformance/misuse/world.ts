import { expect } from 'vitest';
import type { AbortOptions, Buffer, Client, Device, Executable, Tensor } from '../../api.js';
import { type ErrorCode, TensorportError } from '../../errors.js';
import type { Subject } from '../subject.js';
import type { Dice } from './dice.js';

/** The model of a float32 vector: `pattern`, repeated up to `length`. */
export interface Values {
  readonly pattern: readonly number[];
  readonly length: number;
}

/** A real handle, and what the model knows of it. */
export interface Held<T> {
  readonly handle: T;
  readonly client: Client;
  isDisposed: boolean;
}

export type HeldTensor = Held<Tensor> & Values;
export type HeldBuffer = Held<Buffer> & Values;

/** The sum and difference of vectors of `length`, of which the second may be bound. */
export interface HeldExecutable extends Held<Executable> {
  readonly length: number;
  readonly constant: (Values & { readonly device: Device }) | undefined;
}

/** The errors that the model predicts for a call. With no `certain` one, it may succeed. */
export interface Forecast {
  readonly certain: readonly ErrorCode[];
  readonly possible?: readonly ErrorCode[];
}

interface Call {
  readonly controller: AbortController | undefined;
  /** Waits for the call, judges it, and adds what it made to the world. */
  settle(): Promise<void>;
}

const REASON = new Error('the caller went away');

/**
 * All that a random program holds, beside the model of it. A result joins only when a step settles
 * its call, so the steps follow from the seed alone, however the threads are timed.
 */
export class World {
  readonly clients: Client[] = [];
  readonly tensors: HeldTensor[] = [];
  readonly buffers: HeldBuffer[] = [];
  readonly executables: HeldExecutable[] = [];
  readonly calls: Call[] = [];
  /** The ways in which calls have ended: `value`, `aborted`, or an error's code. */
  readonly outcomes = new Set<string>();
  readonly #closed = new WeakSet<Client>();

  constructor(
    readonly subject: Subject,
    readonly dice: Dice,
  ) {}

  /** Mostly one that still works, or a sequence would soon hold nothing but errors. */
  choose<H extends Held<unknown>>(pool: readonly H[]): H | undefined {
    const usable = pool.filter((held) => this.faultsOf(held).length === 0);
    return this.dice.pick(this.dice.oneIn(12) ? pool : usable);
  }

  faultsOf({ client, isDisposed }: { client: Client; isDisposed?: boolean }): ErrorCode[] {
    return isDisposed || this.#closed.has(client) ? ['DISPOSED'] : [];
  }

  close(client: Client): void {
    this.#closed.add(client);
    const closing = client.dispose();
    this.calls.push({ controller: undefined, settle: () => closing });
  }

  /** Makes a call, sometimes with a signal, and leaves it in flight. */
  start<T>(
    name: string,
    forecast: Forecast,
    call: (options: AbortOptions) => Promise<T>,
    accept: (result: T) => void,
  ): void {
    const controller = this.dice.oneIn(4) ? new AbortController() : undefined;
    const isTooLate = controller !== undefined && this.dice.oneIn(8);
    if (isTooLate) controller.abort(REASON);
    const settled = Promise.allSettled([call({ signal: controller?.signal })]);
    const settle = async (): Promise<void> => {
      const [outcome] = await settled;
      const isAborted = controller?.signal.aborted;
      if (outcome.status === 'rejected') {
        if (isAborted && outcome.reason === REASON) this.outcomes.add('aborted');
        else this.#judge(name, forecast, outcome.reason);
        return;
      }
      expect(isTooLate, `${name} succeeded with a signal that had aborted`).toBe(false);
      this.#succeed(name, forecast);
      // Whether it beat its abort depends on timing, so it must not shape later steps.
      if (isAborted) (outcome.value as Partial<Disposable>)[Symbol.dispose]?.();
      else accept(outcome.value);
    };
    this.calls.push({ controller, settle });
  }

  /** Makes a blocking call. */
  attempt<T>(name: string, forecast: Forecast, call: () => T, accept: (result: T) => void): void {
    let result: T;
    try {
      result = call();
    } catch (error) {
      this.#judge(name, forecast, error);
      return;
    }
    this.#succeed(name, forecast);
    accept(result);
  }

  abortOne(): void {
    this.dice.pick(this.calls.filter((call) => call.controller))?.controller?.abort(REASON);
  }

  #succeed(name: string, { certain }: Forecast): void {
    expect(certain, `${name} succeeded despite these faults`).toEqual([]);
    this.outcomes.add('value');
  }

  #judge(name: string, { certain, possible = [] }: Forecast, error: unknown): void {
    const predicted = [...certain, ...possible];
    if (!(error instanceof TensorportError && predicted.includes(error.code))) {
      const expected = predicted.join(' or ') || 'a value';
      throw new Error(`${name} should give ${expected}, but gave ${error}`, { cause: error });
    }
    this.outcomes.add(error.code);
  }
}
