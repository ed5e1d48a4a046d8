import { isShortage } from '@tensorport/core/backend';

const MAX_WISHES = 256;
const IDLE_MILLISECONDS = 50;

/** A compile that would make later calls faster. */
interface Wish {
  grant(signal: AbortSignal): Promise<void>;
  /** The milliseconds that calls so far would have saved. */
  gain: number;
}

/** A wish that failed. It is ignored as often as it has been made, or for good unless it met a shortage. */
interface Failure {
  made: number;
  readonly ignoredUpTo: number;
}

/**
 * Compiles in the background, one at a time and the most wanted first. A compile slows the runs beside
 * it, so under load a wish must first have cost enough.
 */
export class Wishes {
  readonly #wishes = new Map<string, Wish>();
  /** The oldest first. */
  readonly #failed = new Map<string, Failure>();
  readonly #stop = new AbortController();
  readonly #threshold: (isIdle: boolean) => number;
  #granting: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #runs = 0;

  /** `threshold` gives the gain from which a wish is granted. */
  constructor(threshold: (isIdle: boolean) => number) {
    this.#threshold = threshold;
  }

  add(key: string, gain: number, grant: Wish['grant']): void {
    const failure = this.#failed.get(key);
    if ((failure && ++failure.made <= failure.ignoredUpTo) || this.#stop.signal.aborted) return;
    const wish = this.#wishes.get(key) ?? { grant, gain: 0 };
    wish.gain += gain;
    this.#wishes.set(key, wish);
    if (this.#wishes.size > MAX_WISHES) this.#wishes.delete(this.#extreme(-1)[0]);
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
    this.#wishes.clear();
    clearTimeout(this.#timer);
    this.#stop.abort();
    await this.#granting;
  }

  #consider(isIdle: boolean): void {
    if (this.#granting || this.#wishes.size === 0) return;
    const [key, { gain, grant }] = this.#extreme(1);
    clearTimeout(this.#timer);
    if (gain < this.#threshold(isIdle)) {
      if (isIdle || this.#runs > 0) return;
      // Unreferenced, so that wishes never keep the process alive.
      this.#timer = setTimeout(() => this.#consider(this.#runs === 0), IDLE_MILLISECONDS).unref();
      return;
    }
    this.#granting = grant(this.#stop.signal)
      .catch((error: unknown) => this.#noteFailure(key, error))
      .then(() => {
        this.#wishes.delete(key);
        this.#granting = undefined;
        this.#consider(false);
      });
  }

  #noteFailure(key: string, error: unknown): void {
    const { made = 0 } = this.#failed.get(key) ?? {};
    const ignoredUpTo = isShortage(error) ? 2 * made : Infinity;
    const [oldest] = this.#failed.set(key, { made, ignoredUpTo }).keys();
    if (this.#failed.size > MAX_WISHES) this.#failed.delete(oldest as string);
  }

  /** The oldest of the wishes with the most gain, or with -1 of those with the least. */
  #extreme(sign: 1 | -1): [string, Wish] {
    return [...this.#wishes].reduce((a, b) => (sign * b[1].gain > sign * a[1].gain ? b : a));
  }
}
