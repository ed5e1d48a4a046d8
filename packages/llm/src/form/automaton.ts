// Follows one grammar over the tokens of a model. A state is the term of what may still come.

import { LRUCache } from 'lru-cache';
import type { Vocabulary } from '../text/tokenizer.js';
import { advance } from './language/advance.js';
import { after, edgesOf, isNullable } from './language/edges.js';
import { BYTES, symbolOfToken } from './language/symbols.js';
import { NOTHING, type Term, type Terms } from './language/terms.js';
import { bytesOfToken, growTree, type TokenTree } from './token-tree.js';

/** The bytes of the masks that one grammar keeps. */
const MASK_BYTES = 4 << 20;
/** The table of states starts afresh once it has so many. Each takes 1 KiB. */
const MAX_ROWS = 8192;
const DEAD = 0;
const UNKNOWN = -1;

/** What all the grammars of a model share. */
export class Lexicon {
  readonly tree: TokenTree;
  readonly words: number;
  /** The tokens that both the tokenizer and the model have. */
  readonly count: number;

  constructor(
    readonly vocabulary: Vocabulary,
    size: number,
  ) {
    this.words = Math.ceil(size / 32);
    this.count = Math.min(size, vocabulary.ends.length);
    const { ends, endTokens } = vocabulary;
    const hasText = (token: number): boolean =>
      (ends[token] as number) > (ends[token - 1] ?? 0) && !endTokens.includes(token);
    const members = Array.from({ length: this.count }, (_, token) => token).filter(hasText);
    this.tree = growTree(vocabulary, members, this.words * 32);
  }
}

export class Automaton {
  readonly #terms: Terms;
  readonly #lexicon: Lexicon;
  readonly #masks = new LRUCache<Term, Uint32Array>({
    maxSize: MASK_BYTES,
    sizeCalculation: (mask) => mask.byteLength,
  });
  /** A row for each state that a walk has come to: for each byte, where the next state's row starts. */
  #table = new Int32Array(16 * BYTES);
  #states: Term[] = [NOTHING];
  readonly #rows = new Map<Term, number>([[NOTHING, DEAD]]);

  constructor(
    terms: Terms,
    readonly start: Term,
    lexicon: Lexicon,
  ) {
    this.#terms = terms;
    this.#lexicon = lexicon;
  }

  /** How many terms it holds. Replies add to them. */
  get size(): number {
    return this.#terms.size;
  }

  advance(state: Term, token: number): Term {
    const terms = this.#terms;
    terms.renew();
    const bytes = bytesOfToken(this.#lexicon.vocabulary, token);
    const spelled =
      bytes.length === 0
        ? NOTHING
        : bytes.reduce((rest, byte) => advance(terms, rest, byte), state);
    return terms.or([spelled, advance(terms, state, symbolOfToken(token))]);
  }

  /** The tokens that may come next. The caller must not change it. */
  mask(state: Term): Uint32Array {
    const mask = this.#masks.get(state) ?? this.#findMask(state);
    this.#masks.set(state, mask);
    return mask;
  }

  #findMask(state: Term): Uint32Array {
    const { words, count, tree, vocabulary } = this.#lexicon;
    this.#terms.renew();
    // The last word takes the bits of nodes at which no token ends, which saves the walk a branch.
    const mask = new Uint32Array(words + 1);
    this.#walk(state, mask);
    for (const [token, twin] of tree.twins)
      setBit(mask, token, ((mask[twin >> 5] as number) >>> twin) & 1);
    for (const { from, to } of edgesOf(this.#terms, state)) {
      for (let token = Math.max(from - BYTES, 0); token < Math.min(to - BYTES, count); token++)
        setBit(mask, token, 1);
    }
    for (const token of vocabulary.endTokens) setBit(mask, token, Number(isNullable(state)));
    return mask.slice(0, words);
  }

  #walk(state: Term, mask: Uint32Array): void {
    const { bytes, depths, skips, tokens, height } = this.#lexicon.tree;
    if (this.#states.length > MAX_ROWS) this.#forgetRows();
    const rows = new Int32Array(height + 1).fill(this.#rowOf(state));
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

  #forgetRows(): void {
    this.#table = new Int32Array(16 * BYTES);
    this.#states = [NOTHING];
    this.#rows.clear();
    this.#rows.set(NOTHING, DEAD);
  }
}

function setBit(mask: Uint32Array, token: number, bit: number): void {
  mask[token >> 5] = ((mask[token >> 5] as number) & ~(1 << token)) | (bit << token);
}
