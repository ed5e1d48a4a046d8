// Follows one grammar over the tokens of a model. A state is the term of what may still come.

import { LRUCache } from 'lru-cache';
import { advance } from '../language/advance.js';
import { edgesOf, isNullable } from '../language/edges.js';
import { BYTES, symbolOfToken } from '../language/symbols.js';
import { NOTHING, type Term, type Terms } from '../language/terms.js';
import type { Lexicon } from './lexicon.js';
import { bytesOfToken } from './token-tree.js';
import { setBit, Walker } from './walker.js';

/** The bytes of the masks that one grammar keeps. */
const MASK_BYTES = 4 << 20;

export class Automaton {
  readonly terms: Terms;
  readonly #lexicon: Lexicon;
  readonly #walker: Walker;
  readonly #masks = new LRUCache<Term, Uint32Array>({
    maxSize: MASK_BYTES,
    sizeCalculation: (mask) => mask.byteLength,
  });

  constructor(
    terms: Terms,
    readonly start: Term,
    lexicon: Lexicon,
  ) {
    this.terms = terms;
    this.#lexicon = lexicon;
    this.#walker = new Walker(terms);
  }

  /** How many terms it holds. Replies add to them. */
  get size(): number {
    return this.terms.size;
  }

  advance(state: Term, token: number): Term {
    const { terms } = this;
    const bytes = bytesOfToken(this.#lexicon.vocabulary, token);
    const spelled = bytes.reduce((rest, byte) => advance(terms, rest, byte), state);
    return terms.or([
      bytes.length > 0 ? spelled : NOTHING,
      advance(terms, state, symbolOfToken(token)),
    ]);
  }

  /** The tokens that may come next. The caller must not change it. */
  mask(state: Term): Uint32Array {
    const mask = this.#masks.get(state) ?? this.#findMask(state);
    this.#masks.set(state, mask);
    return mask;
  }

  #findMask(state: Term): Uint32Array {
    const { count, vocabulary } = this.#lexicon;
    const mask = this.#lexicon.spelledBy(this.terms, this.#walker, state);
    for (const { from, to } of edgesOf(this.terms, state)) {
      const end = Math.min(to - BYTES, count);
      for (let token = Math.max(from - BYTES, 0); token < end; token++) setBit(mask, token, 1);
    }
    for (const token of vocabulary.endTokens) setBit(mask, token, Number(isNullable(state)));
    return mask;
  }
}
