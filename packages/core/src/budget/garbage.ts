// Frees what the app has forgotten to dispose, at once and not when the finalizers have their turn.

import { setImmediate } from 'node:timers';

/** A collection blocks the event loop. After so many in a row have found nothing, they are spaced out. */
const MAX_FRUITLESS = 3;
/** The pause after one of those, as a multiple of the time that it took. */
const PAUSE = 10;

/** V8 keeps the target of a new WeakRef until the event loop turns, so a blocking loop gets only so many. */
const MAX_REFS_IN_A_TURN = 4096;

let newRefs = 0;

function weakRefTo(target: object): WeakRef<object> | undefined {
  if (newRefs === MAX_REFS_IN_A_TURN) return undefined;
  if (++newRefs === MAX_REFS_IN_A_TURN / 2) {
    setImmediate(() => {
      newRefs = 0;
    });
  }
  return new WeakRef(target);
}

const watches = new Set<Watch>();
const forgotten = new FinalizationRegistry<Watch>((watch) => watch.end());

/** Releases something once: when told to, or when its holder has become garbage. */
export class Watch {
  readonly #holder: WeakRef<object> | undefined;
  readonly #held: { release(): void };

  /** `held` must not lead to `holder`. */
  constructor(holder: object, held: { release(): void }) {
    this.#holder = weakRefTo(holder);
    this.#held = held;
    watches.add(this);
    forgotten.register(holder, this, this);
  }

  get isForgotten(): boolean {
    return this.#holder !== undefined && this.#holder.deref() === undefined;
  }

  end(): void {
    if (!watches.delete(this)) return;
    forgotten.unregister(this);
    this.#held.release();
  }
}

let gc: (() => void) | undefined;
let fruitless = 0;
let pausedUntil = 0;

/** Has V8 collect all garbage now. It blocks, so it is for when memory would otherwise be refused. */
export function collectNow(): void {
  if (!gc) {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    const { runInNewContext } = process.getBuiltinModule('node:vm');
    // The flag gives `gc` to each context that is made while it is set.
    const isExposed = runInNewContext('typeof gc') === 'function';
    setFlagsFromString('--expose-gc');
    gc = runInNewContext('gc') as () => void;
    if (!isExposed) setFlagsFromString('--no-expose-gc');
  }
  gc();
}

/** Collects garbage, and releases what the watched part of it held. Only a last try is never put off. */
export function reclaim(isLastTry: boolean): void {
  const start = performance.now();
  if (!isLastTry && fruitless >= MAX_FRUITLESS && start < pausedUntil) return;
  collectNow();
  const { size } = watches;
  for (const watch of watches) if (watch.isForgotten) watch.end();
  fruitless = watches.size < size ? 0 : fruitless + 1;
  pausedUntil = start + (PAUSE + 1) * (performance.now() - start);
}

let bytesSinceTurn = 0;

/**
 * A watched holder is not collected before the event loop turns, which a loop of `await`s on uploads
 * never lets it do. So each of those waits for this, which is a turn for every `interval` bytes.
 */
export function turnAfter(byteLength: number, interval: number): Promise<void> | undefined {
  bytesSinceTurn += byteLength;
  if (bytesSinceTurn < interval) return undefined;
  bytesSinceTurn = 0;
  return new Promise((resolve) => setImmediate(resolve));
}
