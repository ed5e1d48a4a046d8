// Sequences that each have their own caches, within one budget.

import type { Sequence } from '../decoder/decoder.js';
import { Past } from './past.js';
import type { Ports } from './ports.js';

/** Each holds two handles for every layer, however few its tokens. */
const MOST_KEPT = 64;

export class OwnSequence implements Sequence {
  /** It may go on past `length`, until the first step cuts it. */
  past: Past;
  length: number;
  /** The length that it has reserved. */
  room = 0;
  readonly #store: PastStore;

  constructor(store: PastStore, past: Past, length: number) {
    this.#store = store;
    this.past = past;
    this.length = length;
  }

  reserve(length: number): boolean {
    return this.#store.reserve(this, Math.max(length, this.length));
  }

  /** Takes over `past`. */
  advanceTo(past: Past): void {
    this.past[Symbol.dispose]();
    this.past = past;
    this.length = past.tokens.length;
  }

  [Symbol.dispose](): void {
    this.#store.close(this);
  }
}

/** Counts what live sequences have reserved, and keeps finished ones in the rest of the budget. */
export class PastStore implements Disposable {
  readonly #ports: Ports;
  readonly #tokenBytes: number;
  readonly #stateBytes: number;
  readonly #mostBytes: number;
  readonly #live = new Set<OwnSequence>();
  /** In order of last use. */
  readonly #kept = new Set<Past>();
  #usedBytes = 0;
  #keptBytes = 0;

  constructor(ports: Ports, mostBytes: number) {
    this.#ports = ports;
    this.#tokenBytes = ports.tokenBytes;
    this.#stateBytes = ports.stateBytes;
    this.#mostBytes = mostBytes;
  }

  get usedBytes(): number {
    return this.#usedBytes;
  }

  has(sequence: Sequence): sequence is OwnSequence {
    return this.#live.has(sequence as OwnSequence);
  }

  open(tokens: readonly number[]): OwnSequence {
    let [source, length] = [new Past(this.#ports.caches), 0];
    for (const past of [...this.#kept, ...Array.from(this.#live, ({ past }) => past)]) {
      const shared = past.sharedWith(tokens);
      if (shared > length) [source, length] = [past, shared];
    }
    const sequence = new OwnSequence(this, source.clone(), length);
    // One that it continues comes back with it, and must be the only one for rows to be appended in place.
    if (length === source.tokens.length) this.#forget(source);
    else if (this.#kept.delete(source)) this.#kept.add(source);
    this.#live.add(sequence);
    return sequence;
  }

  reserve(sequence: OwnSequence, length: number): boolean {
    const more = Math.max(this.#bytesOf(length) - this.#bytesOf(sequence.room), 0);
    if (!this.#live.has(sequence) || this.#usedBytes + more > this.#mostBytes) return false;
    sequence.room = Math.max(sequence.room, length);
    this.#usedBytes += more;
    this.#evict();
    return true;
  }

  close(sequence: OwnSequence): void {
    if (!this.#live.delete(sequence)) return;
    const { past, room } = sequence;
    this.#usedBytes -= this.#bytesOf(room);
    const isCovered = (other: Past): boolean =>
      other.sharedWith(past.tokens) === past.tokens.length;
    if (past.tokens.length === 0 || [...this.#kept].some(isCovered)) {
      past[Symbol.dispose]();
      return;
    }
    this.#kept.add(past);
    this.#keptBytes += this.#bytesOf(past.tokens.length);
    this.#evict();
  }

  [Symbol.dispose](): void {
    for (const sequence of this.#live) this.close(sequence);
    for (const past of this.#kept) this.#forget(past);
  }

  #evict(): void {
    for (const past of this.#kept) {
      const fits = this.#usedBytes + this.#keptBytes <= this.#mostBytes;
      if (fits && this.#kept.size <= MOST_KEPT) return;
      this.#forget(past);
    }
  }

  #forget(past: Past): void {
    if (!this.#kept.delete(past)) return;
    this.#keptBytes -= this.#bytesOf(past.tokens.length);
    past[Symbol.dispose]();
  }

  #bytesOf(length: number): number {
    return length > 0 ? this.#stateBytes + length * this.#tokenBytes : 0;
  }
}
