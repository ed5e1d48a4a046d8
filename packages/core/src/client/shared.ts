import type { Resource } from '../api.js';
import { Watch } from '../budget/garbage.js';
import { TensorportError } from '../errors.js';
import type { Connection } from './connection.js';
import { Ownership } from './ownership.js';

/** Something of a driver's that handles and work in flight share. It keeps its client alive. */
export abstract class Shared {
  readonly ownership: Ownership;

  constructor(
    readonly connection: Connection,
    free: () => void,
  ) {
    this.ownership = new Ownership(connection.ownership, free);
  }

  /** Whether it may hold enough memory to be worth looking for among the garbage. */
  abstract get isLarge(): boolean;

  retain(): this {
    this.ownership.retain();
    return this;
  }

  release(): void {
    this.ownership.release();
  }

  [Symbol.dispose](): void {
    this.release();
  }
}

const forgotten = new FinalizationRegistry<Ownership>((ownership) => ownership.release());

/** A user's hold on something shared, given up by `dispose` or by garbage collection. */
export class Handle<S extends Shared> implements Resource {
  readonly #noun: string;
  readonly #watch: Watch | undefined;
  #shared: S | undefined;

  /** Takes over one of `shared`'s owners. */
  constructor(noun: string, shared: S) {
    this.#noun = noun;
    this.#shared = shared;
    if (shared.isLarge) this.#watch = new Watch(this, shared.ownership);
    else forgotten.register(this, shared.ownership, this);
  }

  /** What `handle` holds, or a `DISPOSED` error about `subject`. */
  static open<S extends Shared>(handle: Handle<S>, subject?: string): S {
    const shared = handle.#shared;
    if (!shared) {
      const detail = `${subject ?? `the ${handle.#noun}`} was disposed or donated.`;
      throw new TensorportError('DISPOSED', detail);
    }
    shared.connection.activity.check();
    return shared;
  }

  dispose(): void {
    const shared = this.#shared;
    if (!shared) return;
    this.#shared = undefined;
    if (this.#watch) {
      this.#watch.end();
    } else {
      forgotten.unregister(this);
      shared.release();
    }
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Runs `work` as accepted work of the handle's client, keeping what the handle holds meanwhile. */
export async function useHandle<S extends Shared, T>(
  handle: Handle<S>,
  options: { readonly signal?: AbortSignal } | undefined,
  work: (shared: S, signal: AbortSignal | undefined) => Promise<T>,
): Promise<T> {
  const shared = Handle.open(handle);
  return shared.connection.activity.perform(options, async (signal) => {
    using kept = shared.retain();
    return await work(kept, signal);
  });
}
