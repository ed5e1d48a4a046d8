// Finds the tokens whose bytes a state allows, in one walk over their tree.

import { after } from '../language/edges.js';
import { BYTES } from '../language/symbols.js';
import { NOTHING, type Term, type Terms } from '../language/terms.js';
import type { TokenTree } from './token-tree.js';

/** The table starts afresh once it has so many rows. Each takes 1 KiB. */
const MAX_ROWS = 8192;
const FIRST_ROWS = 16;
const DEAD = 0;
const UNKNOWN = -1;

export function bitOf(mask: Uint32Array, token: number): number {
  return ((mask[token >> 5] as number) >>> token) & 1;
}

export function setBit(mask: Uint32Array, token: number, bit: number): void {
  mask[token >> 5] = ((mask[token >> 5] as number) & ~(1 << token)) | (bit << token);
}

export class Walker {
  readonly #terms: Terms;
  /** A row for each state that a walk has come to: for each byte, where the next state's row starts. */
  #table = new Int32Array(FIRST_ROWS * BYTES);
  #states: Term[] = [NOTHING];
  #rows = new Map<Term, number>([[NOTHING, DEAD]]);

  constructor(terms: Terms) {
    this.#terms = terms;
  }

  /** Sets their bits. It may set that of the tree's `none` too, which saves it a branch. */
  mark(state: Term, tree: TokenTree, mask: Uint32Array): void {
    if (this.#states.length > MAX_ROWS) this.#forget();
    this.#walk(new Int32Array(tree.height + 1).fill(this.#rowOf(state)), tree, mask);
    for (const [token, twin] of tree.twins) setBit(mask, token, bitOf(mask, twin));
  }

  /** `rows` has the row that each depth starts from. */
  #walk(rows: Int32Array, { bytes, depths, skips, tokens }: TokenTree, mask: Uint32Array): void {
    let table = this.#table;
    for (let node = 0; node < bytes.length; ) {
      const depth = depths[node] as number;
      const place = (rows[depth] as number) + (bytes[node] as number);
      let row = table[place] as number;
      if (row === UNKNOWN) {
        row = this.#learn(place);
        table = this.#table;
      }
      if (row === DEAD) {
        node = skips[node] as number;
        continue;
      }
      rows[depth + 1] = row;
      const token = tokens[node++] as number;
      mask[token >> 5] = (mask[token >> 5] as number) | (1 << token);
    }
  }

  /** Fills one place of the table. */
  #learn(place: number): number {
    const state = this.#states[Math.floor(place / BYTES)] as Term;
    const row = this.#rowOf(after(this.#terms, state, place % BYTES));
    this.#table[place] = row;
    return row;
  }

  #rowOf(state: Term): number {
    const known = this.#rows.get(state);
    if (known !== undefined) return known;
    this.#terms.spend(BYTES / 4);
    const row = this.#states.length * BYTES;
    if (row === this.#table.length) {
      const larger = new Int32Array(2 * row);
      larger.set(this.#table);
      this.#table = larger;
    }
    this.#table.fill(UNKNOWN, row, row + BYTES);
    this.#states.push(state);
    this.#rows.set(state, row);
    return row;
  }

  #forget(): void {
    this.#table = new Int32Array(FIRST_ROWS * BYTES);
    this.#states = [NOTHING];
    this.#rows = new Map([[NOTHING, DEAD]]);
  }
}
