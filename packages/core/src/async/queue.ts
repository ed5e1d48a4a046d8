import { onAbort } from './abort.js';
import { Line } from './line.js';

/**
 * Lets a fixed number of jobs run at once, in order. A job that is aborted while it waits is dropped.
 * @public
 */
export class Queue {
  readonly #waiting = new Line();
  #free: number;

  constructor(concurrency: number) {
    this.#free = concurrency;
  }

  /** Whether a job would start at once. */
  get hasRoom(): boolean {
    return this.#free > 0;
  }

  /** Starts `job` before it returns if there is room, and otherwise when its turn comes. */
  async run<T>(signal: AbortSignal | undefined, job: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#turn(signal);
    try {
      signal?.throwIfAborted();
      return await job();
    } finally {
      if (!this.#waiting.wakeNext()) this.#free++;
    }
  }

  #turn(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const waiter = this.#waiting.join(() => {
        stopWatching?.();
        resolve();
      });
      const stopWatching: (() => void) | undefined =
        signal &&
        onAbort(signal, () => {
          waiter.wake = undefined;
          stopWatching?.();
          reject(signal.reason);
        });
    });
  }
}
