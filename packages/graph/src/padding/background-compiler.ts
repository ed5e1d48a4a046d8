import { isShortage } from '@tensorport/core/backend';

const MAX_PROPOSALS = 256;
const IDLE_MILLISECONDS = 50;

/** A compile that would make later calls faster. */
interface Proposal {
  compile(signal: AbortSignal): Promise<void>;
  /** The milliseconds that calls so far would have saved. */
  gain: number;
}

/** A proposal that failed. It is ignored as often as it has been made, or for good unless it met a shortage. */
interface Failure {
  made: number;
  readonly ignoredUpTo: number;
}

/**
 * Compiles in the background, one at a time and the most wanted first. A compile slows the runs beside
 * it, so under load a proposal must first have cost enough.
 */
export class BackgroundCompiler {
  readonly #proposals = new Map<string, Proposal>();
  /** The oldest first. */
  readonly #failed = new Map<string, Failure>();
  readonly #stop = new AbortController();
  readonly #threshold: (isIdle: boolean) => number;
  #compiling: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #runs = 0;

  /** `threshold` gives the gain from which a proposal is compiled. */
  constructor(threshold: (isIdle: boolean) => number) {
    this.#threshold = threshold;
  }

  add(key: string, gain: number, compile: Proposal['compile']): void {
    const failure = this.#failed.get(key);
    if ((failure && ++failure.made <= failure.ignoredUpTo) || this.#stop.signal.aborted) return;
    const proposal = this.#proposals.get(key) ?? { compile, gain: 0 };
    proposal.gain += gain;
    this.#proposals.set(key, proposal);
    if (this.#proposals.size > MAX_PROPOSALS) this.#proposals.delete(this.#extreme(-1)[0]);
  }

  /** Counts `run` as load until it settles. */
  async during<T>(run: Promise<T>): Promise<T> {
    this.#runs++;
    try {
      return await run;
    } finally {
      this.#runs--;
      this.#consider(false);
    }
  }

  async dispose(): Promise<void> {
    this.#proposals.clear();
    clearTimeout(this.#timer);
    this.#stop.abort();
    await this.#compiling;
  }

  #consider(isIdle: boolean): void {
    if (this.#compiling || this.#proposals.size === 0) return;
    const [key, { gain, compile }] = this.#extreme(1);
    clearTimeout(this.#timer);
    if (gain < this.#threshold(isIdle)) {
      if (isIdle || this.#runs > 0) return;
      // Unreferenced, so that proposals never keep the process alive.
      this.#timer = setTimeout(() => this.#consider(this.#runs === 0), IDLE_MILLISECONDS).unref();
      return;
    }
    this.#compiling = compile(this.#stop.signal)
      .catch((error: unknown) => this.#noteFailure(key, error))
      .then(() => {
        this.#proposals.delete(key);
        this.#compiling = undefined;
        this.#consider(false);
      });
  }

  #noteFailure(key: string, error: unknown): void {
    const { made = 0 } = this.#failed.get(key) ?? {};
    const ignoredUpTo = isShortage(error) ? 2 * made : Infinity;
    const [oldest] = this.#failed.set(key, { made, ignoredUpTo }).keys();
    if (this.#failed.size > MAX_PROPOSALS) this.#failed.delete(oldest as string);
  }

  /** The oldest of the proposals with the most gain, or with -1 of those with the least. */
  #extreme(sign: 1 | -1): [string, Proposal] {
    return [...this.#proposals].reduce((a, b) => (sign * b[1].gain > sign * a[1].gain ? b : a));
  }
}
