import type { AbortOptions } from '../api.js';
import { TensorportError } from '../errors.js';
import { abortable, signalOf } from './abort.js';

/**
 * The work that a client or a model has accepted, so that disposing it can wait for that work.
 * @public
 */
export class Activity {
  readonly #owner: string;
  #running = 0;
  #closing: Promise<void> | undefined;
  #onIdle: (() => void) | undefined;

  /** `owner` names the thing in `DISPOSED` errors. */
  constructor(owner: string) {
    this.#owner = owner;
  }

  /** Throws `DISPOSED` once `close` has been called. */
  check(): void {
    if (this.#closing) throw new TensorportError('DISPOSED', `the ${this.#owner} was disposed.`);
  }

  /**
   * Starts `work` before it returns. An abort rejects the promise at once, while the work counts as
   * running until it really ends.
   */
  perform<T>(
    options: AbortOptions | undefined,
    work: (signal: AbortSignal | undefined) => Promise<T>,
  ): Promise<T> {
    let isCounted = false;
    try {
      this.check();
      const signal = signalOf(options);
      // Counted before it starts, because its first lines may already lead to `close`.
      this.#running++;
      isCounted = true;
      const result = work(signal);
      result.then(this.#leave, this.#leave);
      return abortable(result, signal);
    } catch (error) {
      if (isCounted) this.#leave();
      return Promise.reject(error);
    }
  }

  /** Refuses new work, waits for the rest, then calls `finish`. Later calls share the promise. */
  close(finish: () => void | Promise<void>): Promise<void> {
    this.#closing ??= new Promise<void>((resolve) => {
      this.#onIdle = resolve;
      if (this.#running === 0) resolve();
    }).then(finish);
    return this.#closing;
  }

  readonly #leave = (): void => {
    if (--this.#running === 0) this.#onIdle?.();
  };
}
