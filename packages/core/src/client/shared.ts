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
  /**
   * Those that are not yet watched for. V8 moves whatever is to its old generation, and most handles are
   * disposed in the turn that made them, before which none could be collected anyway.
   */
  static readonly #young: Handle<Shared>[] = [];
  static #willWatch = false;

  readonly #noun: string;
  /** Its place among the young, while it is one. */
  #position: number | undefined;
  #watch: Watch | undefined;
  #shared: S | undefined;

  /** Takes over one of `shared`'s owners. */
  constructor(noun: string, shared: S) {
    this.#noun = noun;
    this.#shared = shared;
    this.#position = Handle.#young.push(this) - 1;
    if (!Handle.#willWatch) process.nextTick(Handle.#watchYoung);
    Handle.#willWatch = true;
  }

  static #watchYoung(): void {
    Handle.#willWatch = false;
    for (const handle of Handle.#young.splice(0)) {
      const { isLarge, ownership } = handle.#shared as Shared;
      handle.#position = undefined;
      if (isLarge) handle.#watch = new Watch(handle, ownership);
      else forgotten.register(handle, ownership, handle);
    }
  }

  /** What `handle` holds, unless it is disposed. */
  static peek<S extends Shared>(handle: Handle<S>): S | undefined {
    return handle.#shared;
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
      return;
    }
    if (this.#position === undefined) forgotten.unregister(this);
    else this.#leaveYoung(this.#position);
    shared.release();
  }

  #leaveYoung(position: number): void {
    const last = Handle.#young.pop() as Handle<Shared>;
    if (last === this) return;
    Handle.#young[position] = last;
    last.#position = position;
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
