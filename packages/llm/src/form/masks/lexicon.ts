// A model's tokens, arranged for the masks of all its grammars.

import type { Vocabulary } from '../../text/tokenizer.js';
import { edgesOf } from '../language/edges.js';
import { character } from '../language/symbols.js';
import { complement, type Range, type Term, Terms } from '../language/terms.js';
import { bytesOfToken, growTree, lengthOfToken, sortTokens, type TokenTree } from './token-tree.js';
import { bitOf, Walker } from './walker.js';

/** Nearly all tokens are plain: they have no more characters than this, and none of those below. */
const PLAIN_LENGTH = 16;
const NOT_PLAIN: readonly Range[] = [
  [0, 0x20],
  [0x22, 0x23],
  [0x5c, 0x5d],
  [0x7f, 0x80],
];

export class Lexicon {
  /** The words of a mask. */
  readonly words: number;
  /** The tokens that both the tokenizer and the model have. */
  readonly count: number;
  readonly #all: TokenTree;
  readonly #unusual: TokenTree;
  readonly #plainMask: Uint32Array;
  readonly #terms = new Terms('plain text');
  readonly #plain = this.#terms.repeat(
    character(this.#terms, complement(NOT_PLAIN)),
    0,
    PLAIN_LENGTH,
  );

  /** `size` is how many logits the model has. */
  constructor(
    readonly vocabulary: Vocabulary,
    size: number,
  ) {
    this.words = Math.ceil(size / 32);
    this.count = Math.min(size, vocabulary.ends.length);
    const hasText = (token: number): boolean =>
      lengthOfToken(vocabulary, token) > 0 && !vocabulary.endTokens.includes(token);
    const sorted = sortTokens(vocabulary, [...Array(this.count).keys()].filter(hasText));
    const none = this.words * 32;
    this.#all = growTree(vocabulary, sorted, none);
    this.#plainMask = new Uint32Array(this.words + 1);
    new Walker(this.#terms).mark(this.#plain, this.#all, this.#plainMask);
    const unusual = sorted.filter((token) => !bitOf(this.#plainMask, token));
    this.#unusual = growTree(vocabulary, unusual, none);
  }

  /** The tokens whose bytes a state allows. Inside a string, only those that are not plain are walked. */
  spelledBy(terms: Terms, walker: Walker, state: Term): Uint32Array {
    const isFree = this.#allowsPlain(terms, state);
    const mask = isFree ? this.#plainMask.slice() : new Uint32Array(this.words + 1);
    walker.mark(state, isFree ? this.#unusual : this.#all, mask);
    return mask.slice(0, this.words);
  }

  /** The token of a number or a spelling, if there is one. */
  find(name: number | string): number | undefined {
    const { vocabulary, count } = this;
    if (typeof name === 'number') return name < count ? name : undefined;
    const wanted = Buffer.from(name);
    for (let token = 0; token < count; token++) {
      if (vocabulary.specials.get(token) === name) return token;
      const isAsLong = lengthOfToken(vocabulary, token) === wanted.length;
      if (isAsLong && wanted.equals(bytesOfToken(vocabulary, token))) return token;
    }
    return undefined;
  }

  /** Whether each plain text may come next. */
  #allowsPlain(terms: Terms, start: Term): boolean {
    const pairs = new Map([['', [this.#plain, start] as const]]);
    for (const [plain, state] of pairs.values()) {
      const edges = edgesOf(terms, state);
      terms.spend(edges.length);
      for (const { from, to, target } of edgesOf(this.#terms, plain)) {
        let covered = from;
        for (const edge of edges) {
          if (edge.from > covered || covered >= to) break;
          if (edge.to <= covered) continue;
          covered = edge.to;
          pairs.set(`${target.id},${edge.target.id}`, [target, edge.target]);
        }
        if (covered < to) return false;
      }
    }
    return true;
  }
}
