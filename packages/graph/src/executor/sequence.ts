import type { Tensor } from '@tensorport/core';
import { tooMuch } from '../errors.js';

/** A loop that never ends would otherwise fill V8's heap with tensors. */
const MAX_ITEMS = 2 ** 17;

/** The tensors of some sequences, each of which is a prefix of them. The last holder disposes them. */
interface Store {
  readonly items: Tensor[];
  holders: number;
}

export function checkItemCount(count: number): void {
  if (count > MAX_ITEMS) throw tooMuch(`a sequence can have ${MAX_ITEMS} items, not ${count}`);
}

/** A list of tensors that never changes. To clone it or to append to it takes the same time at any length. */
export class Sequence {
  readonly length: number;
  #store: Store | undefined;

  /** Takes over `items`. */
  static of(items: Tensor[]): Sequence {
    return new Sequence({ items, holders: 0 }, items.length);
  }

  private constructor(store: Store, length: number) {
    store.holders++;
    this.#store = store;
    this.length = length;
  }

  /** The tensors stay the sequence's own. */
  get items(): Tensor[] {
    return this.#held.items.slice(0, this.length);
  }

  /** The tensor stays the sequence's own. */
  at(position: number): Tensor {
    return this.#held.items[position] as Tensor;
  }

  clone(): Sequence {
    return new Sequence(this.#held, this.length);
  }

  /** The sequence with `item` at `position`, or else without the item there. It uses this one up. */
  edited(position: number, item?: Tensor): Sequence {
    checkItemCount(this.length + (item ? 1 : 0));
    const isAtEnd = item ? position === this.#held.items.length : position === this.length - 1;
    const store = isAtEnd ? this.#held : this.#owned();
    if (item) store.items.splice(position, 0, item.clone());
    else if (!isAtEnd) store.items.splice(position, 1)[0]?.dispose();
    const result = new Sequence(store, this.length + (item ? 1 : -1));
    this.dispose();
    return result;
  }

  dispose(): void {
    const store = this.#store;
    this.#store = undefined;
    if (store && --store.holders === 0) for (const item of store.items) item.dispose();
  }

  get #held(): Store {
    return this.#store as Store;
  }

  /** A store with just its items, which no other sequence has. */
  #owned(): Store {
    const store = this.#held;
    if (store.holders > 1) return { items: this.items.map((item) => item.clone()), holders: 0 };
    for (const item of store.items.splice(this.length)) item.dispose();
    return store;
  }
}
