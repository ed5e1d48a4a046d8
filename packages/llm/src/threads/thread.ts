// Calls functions in a worker thread, one at a time.

import { type ResourceLimits, Worker } from 'node:worker_threads';
import { type ErrorCode, TensorportError } from '@tensorport/core';
import { abortable, messageOf } from '@tensorport/core/backend';
import { type Answer, errorOf, type Functions, type Request } from './protocol.js';

export interface ThreadOptions {
  /** What errors call it, such as `the tokenizer`. */
  readonly subject: string;
  /** What each worker starts from. It is read again for each. */
  readonly data?: unknown;
  readonly resourceLimits?: ResourceLimits;
}

export interface CallOptions {
  /** Rejects the call at once. One that has begun is left to end, and one that has not is dropped. */
  readonly signal?: AbortSignal | undefined;
  /** In milliseconds from its turn. Past it the call is `LIMIT_EXCEEDED`, and the worker is replaced. */
  readonly timeLimit?: number;
  /** What those errors say took too long or too much memory. Default: the thread's subject. */
  readonly subject?: string;
}

interface Expectation {
  readonly subject: string;
  settle(outcome: Answer | Error): void;
}

const DEFAULT_TIME_LIMIT = 120_000;

/** What Node's codes for a worker's end mean to a caller. */
const CRASHES: Readonly<Record<string, readonly [ErrorCode, string]>> = {
  ERR_WORKER_OUT_OF_MEMORY: ['LIMIT_EXCEEDED', 'passed its limit of memory'],
  ERR_WORKER_INIT_FAILED: ['LIMIT_EXCEEDED', 'cannot start a thread'],
  EMFILE: ['LIMIT_EXCEEDED', 'cannot start a thread'],
  ENFILE: ['LIMIT_EXCEEDED', 'cannot start a thread'],
  ERR_ACCESS_DENIED: ['UNSUPPORTED', 'needs a thread, which `--allow-worker` permits'],
};

/**
 * A worker whose entry calls `serve`. It starts at once, prints nothing, and keeps the process alive only
 * while someone awaits a call. After a worker is lost, the next call starts another.
 */
export class Thread<T extends Functions<T>> implements AsyncDisposable {
  readonly #entry: string;
  readonly #options: ThreadOptions;
  #worker: Worker | undefined;
  #started: Promise<unknown> | undefined;
  #expected: Expectation | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #exits: Promise<unknown> = Promise.resolve();
  #callers = 0;
  #losses = 0;
  #isDisposed = false;

  constructor(entry: string, options: ThreadOptions) {
    this.#entry = entry;
    this.#options = options;
    this.#start().catch(() => {});
  }

  /** How many workers have been lost. What a call left in a worker is gone once this has changed. */
  get losses(): number {
    return this.#losses;
  }

  async call<Name extends keyof T & string>(
    name: Name,
    args: Parameters<T[Name]>,
    options: CallOptions = {},
  ): Promise<Awaited<ReturnType<T[Name]>>> {
    options.signal?.throwIfAborted();
    const result = this.#queue.then(() => this.#perform({ name, args }, options));
    this.#queue = result.then(
      () => {},
      () => {},
    );
    this.#countCallers(1);
    try {
      return (await abortable(result, options.signal)) as Awaited<ReturnType<T[Name]>>;
    } finally {
      this.#countCallers(-1);
    }
  }

  /** Ends a worker that can no longer be trusted. A call that it is working on is `INTERNAL`. */
  replace(): void {
    this.#lose(new TensorportError('INTERNAL', `${this.#options.subject} was restarted.`));
  }

  /** Unfinished calls are `DISPOSED`. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#isDisposed = true;
    this.#lose(this.#disposed());
    await this.#exits;
  }

  async #perform(request: Request, options: CallOptions): Promise<unknown> {
    options.signal?.throwIfAborted();
    while (!this.#worker || this.#started) await this.#start();
    try {
      this.#worker.postMessage(request);
    } catch (cause) {
      const detail = `${this.#options.subject} takes only plain data: ${messageOf(cause)}`;
      throw new TensorportError('INVALID_ARGUMENT', detail, { cause });
    }
    return this.#answer(options);
  }

  /** A failure to start goes to the call that awaits it, and the next call tries again. */
  async #start(): Promise<void> {
    if (this.#isDisposed) throw this.#disposed();
    if (this.#started) return void (await this.#started);
    this.#worker = this.#spawn();
    this.#countCallers(0);
    this.#started = this.#answer({})
      .catch((error: Error) => {
        this.#lose(error);
        throw error;
      })
      .finally(() => {
        this.#started = undefined;
      });
    await this.#started;
  }

  #spawn(): Worker {
    const { data: workerData, resourceLimits } = this.#options;
    // The parent's flags, such as `--input-type`, would be applied to the entry.
    const isolation = { execArgv: [], stdout: true, stderr: true };
    let worker: Worker;
    try {
      worker = new Worker(this.#entry, { ...isolation, workerData, resourceLimits });
    } catch (cause) {
      throw this.#crashed(cause);
    }
    // A stream that has been given output would otherwise keep the process alive.
    worker.stdout.destroy();
    worker.stderr.destroy();
    const whileCurrent =
      <Event>(listener: (event: Event) => void) =>
      (event: Event): void => {
        if (worker === this.#worker) listener(event);
      };
    const onAnswer = whileCurrent((answer: Answer) => this.#expected?.settle(answer));
    const onError = whileCurrent((cause) => this.#lose(this.#crashed(cause)));
    const onExit = whileCurrent((code) =>
      this.#lose(this.#crashed(new Error(`exit code ${code}`))),
    );
    return worker.on('message', onAnswer).on('error', onError).on('exit', onExit);
  }

  #answer(options: CallOptions): Promise<unknown> {
    const { timeLimit = DEFAULT_TIME_LIMIT, subject = this.#options.subject } = options;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        if (this.#expected !== expected) return;
        const detail = `${subject} passed its time limit of ${timeLimit / 1000} s.`;
        this.#lose(new TensorportError('LIMIT_EXCEEDED', detail));
      };
      // After a stall of the event loop, timers come before an answer that was in time.
      const timer = setTimeout(() => setImmediate(giveUp), timeLimit).unref();
      const expected: Expectation = {
        subject,
        settle: (outcome) => {
          clearTimeout(timer);
          this.#expected = undefined;
          if (outcome instanceof Error) reject(outcome);
          else if ('failure' in outcome) reject(errorOf(outcome.failure));
          else resolve(outcome.value);
        },
      };
      this.#expected = expected;
    });
  }

  #lose(error: Error): void {
    const worker = this.#worker;
    if (!worker) return;
    this.#worker = undefined;
    this.#losses++;
    this.#exits = Promise.all([this.#exits, worker.terminate()]).then(() => {});
    this.#expected?.settle(error);
  }

  #countCallers(change: number): void {
    this.#callers += change;
    if (this.#callers > 0) this.#worker?.ref();
    else this.#worker?.unref();
  }

  #crashed(cause: unknown): TensorportError {
    const subject = this.#expected?.subject ?? this.#options.subject;
    const { code = '' } = (cause ?? {}) as NodeJS.ErrnoException;
    const [ours, problem] = CRASHES[code] ?? ['INTERNAL', 'lost its thread'];
    return new TensorportError(ours, `${subject} ${problem}: ${messageOf(cause)}.`, { cause });
  }

  #disposed(): TensorportError {
    return new TensorportError('DISPOSED', `${this.#options.subject} has been disposed.`);
  }
}
