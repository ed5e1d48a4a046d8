import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { StepTime } from '@tensorport/core/backend';

const CHANNEL = 'tensorport:steps';
/** Some 20 MB of trace. Later steps count only in the totals. */
const MOST_EVENTS = 100_000;

/**
 * The steps of one kind, or those that one node of the model made, in a mean run.
 * @public
 */
export interface StepTotal {
  readonly kind: string;
  /** The node. For a kind, the one that takes longest. */
  readonly node: string;
  readonly steps: number;
  readonly ms: number;
  /** Of the time in all steps. */
  readonly share: number;
  /** In matrix products and convolutions, so 0 for other steps. */
  readonly gigaflops: number;
}

interface Sum {
  readonly kind: string;
  readonly node: string;
  steps: number;
  ms: number;
  operations: number;
}

type Span = Pick<StepTime, 'startMs' | 'ms' | 'thread'> & Partial<StepTime>;

/**
 * Where the time of some runs goes. Only a backend that runs steps reports any.
 * @public
 */
export class Profile implements Disposable {
  readonly #during = new AsyncLocalStorage<true>();
  readonly #spans: Span[] = [];
  readonly #sums = new Map<string, Sum>();
  #runs = 0;

  constructor() {
    subscribe(CHANNEL, this.#note);
  }

  /** Calls `run`, and counts the steps that it leads to as one run. */
  async record<T>(run: () => Promise<T>): Promise<T> {
    const startMs = now();
    try {
      return await this.#during.run(true, run);
    } finally {
      this.#runs++;
      this.#keep({ startMs, ms: now() - startMs, thread: 0 });
    }
  }

  /** The longest first. */
  byNode(): StepTotal[] {
    return this.#totals([...this.#sums.values()]);
  }

  /** The longest first. */
  byKind(): StepTotal[] {
    const kinds = new Map<string, Sum>();
    for (const sum of [...this.#sums.values()].sort(longestFirst)) add(kinds, sum.kind, sum);
    return this.#totals([...kinds.values()]);
  }

  /** JSON in Chrome's trace event format, which Perfetto opens. */
  trace(): string {
    const first = this.#spans.reduce((least, { startMs }) => Math.min(least, startMs), Infinity);
    const events = this.#spans.map(({ kind, label, startMs, ms, thread, operations, tasks }) => ({
      cat: kind ? 'Node' : 'Session',
      name: label || kind || 'model_run',
      ph: 'X',
      pid: process.pid,
      tid: thread,
      ts: microseconds(startMs - first),
      dur: microseconds(ms),
      args: { op_name: kind, operations, tasks },
    }));
    return JSON.stringify(events);
  }

  /** Stops recording. What it has stays readable. */
  [Symbol.dispose](): void {
    unsubscribe(CHANNEL, this.#note);
    this.#during.disable();
  }

  readonly #note = (message: unknown): void => {
    if (!this.#during.getStore()) return;
    for (const step of (message as { steps: readonly StepTime[] }).steps) {
      const { kind, label: node, ms, operations } = step;
      add(this.#sums, `${kind} ${node}`, { kind, node, steps: 1, ms, operations });
      this.#keep(step);
    }
  };

  #keep(span: Span): void {
    if (this.#spans.length < MOST_EVENTS) this.#spans.push(span);
  }

  #totals(sums: Sum[]): StepTotal[] {
    const whole = sums.reduce((total, { ms }) => total + ms, 0);
    return sums.sort(longestFirst).map(({ kind, node, steps, ms, operations }) => ({
      kind,
      node,
      steps: steps / this.#runs,
      ms: ms / this.#runs,
      share: ms && ms / whole,
      gigaflops: ms && operations / ms / 1e6,
    }));
  }
}

function add(sums: Map<string, Sum>, key: string, part: Sum): void {
  const sum = sums.get(key) ?? { ...part, steps: 0, ms: 0, operations: 0 };
  sum.steps += part.steps;
  sum.ms += part.ms;
  sum.operations += part.operations;
  sums.set(key, sum);
}

function longestFirst(a: Sum, b: Sum): number {
  return b.ms - a.ms;
}

function now(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

function microseconds(ms: number): number {
  return Math.round(ms * 1e6) / 1e3;
}
