import type { Queue } from '../async/queue.js';
import { end, type Job, tryStart, waitToStart } from './waiting.js';

const NOT_STARTED = Promise.resolve(undefined);

/** One job's hold on memory. What the job makes must be charged before `end`. Without a job it does nothing. */
export class Admission {
  readonly #job: Job | undefined;
  #hasStarted = false;

  constructor(job: Job | undefined) {
    this.#job = job;
  }

  /** Starts the job if it need not wait. */
  tryStart(): boolean {
    this.#hasStarted = !this.#job || tryStart(this.#job);
    return this.#hasStarted;
  }

  async waitToStart(signal: AbortSignal | undefined): Promise<void> {
    if (this.#job) await waitToStart(this.#job, signal);
    this.#hasStarted = true;
  }

  /**
   * Does `work` in its turn in `queue`. The job takes no memory before that turn, and does not hold up
   * the queue while it waits for some.
   */
  runIn<T>(queue: Queue, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const attempt = (): Promise<T | undefined> => (this.tryStart() ? work() : NOT_STARTED);
    return queue.run(signal, attempt).then((result) => {
      if (this.#hasStarted) return result as T;
      return this.waitToStart(signal).then(() => queue.run(signal, work));
    });
  }

  end(): void {
    if (this.#job && this.#hasStarted) end(this.#job);
  }
}

/** Does `work` as a job, and starts it before returning if there is room. It charges what it makes. */
export async function withRoom<T>(
  job: Job | undefined,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const admission = new Admission(job);
  if (!admission.tryStart()) await admission.waitToStart(signal);
  try {
    return await work();
  } finally {
    admission.end();
  }
}
