// Byte-pair encoding, by a list of merges or by SentencePiece's scores, in time n log n for a word.

import { TensorportError } from '@tensorport/core';
import type { MergeRules, Tables } from './definition.js';
import { PairQueue } from './pair-queue.js';
import { byteTokenOf, isMark } from './spellings.js';
import { find, findString, PAIR_SEPARATOR } from './strings.js';
import type { TokenList } from './token-list.js';

/** A word of up to so many bytes is merged in memory that is kept. */
const SHORT_WORD = 1024;

/** The symbols of a word, each at the place of its first byte. */
class Symbols {
  readonly ends: Int32Array;
  readonly previous: Int32Array;
  /** Of joining each with the next. NaN if they do not join. */
  readonly ranks: Float32Array;
  readonly queue: PairQueue;

  constructor(length: number) {
    this.ends = new Int32Array(length);
    this.previous = new Int32Array(length + 1);
    this.ranks = new Float32Array(length);
    // A merge takes one entry, and adds at most two.
    this.queue = new PairQueue(2 * length);
  }
}

function characterEnd(word: Uint8Array, start: number): number {
  return start + Math.max(1, Math.clz32(~((word[start] as number) << 24)));
}

export class Merger {
  readonly #tables: Tables;
  readonly #rules: MergeRules;
  readonly #short = new Symbols(SHORT_WORD);
  readonly #pair: Uint8Array;
  #byteTokens: readonly (number | undefined)[] | undefined;
  #beforeMarks: Uint8Array | undefined;

  constructor(tables: Tables, rules: MergeRules) {
    this.#tables = tables;
    this.#rules = rules;
    this.#pair = new Uint8Array(tables.merges?.longest ?? 0);
  }

  /** Takes the first `length` bytes of `word`, and may overwrite them. */
  encode(word: Uint8Array, length: number, output: TokenList): void {
    const { tokens } = this.#tables;
    const { wholeWords, dropsEarly } = this.#rules;
    const takesWhole = wholeWords === 'newlines' ? word[0] === 0x0a : wholeWords;
    const whole = takesWhole ? find(tokens, word, 0, length) : -1;
    const kept = dropsEarly && whole < 0 ? this.#dropUnknown(word, length) : length;
    if (whole >= 0) output.push(whole);
    else if (kept <= SHORT_WORD) this.#encodePart(word, kept, output);
    else this.#encodeLong(word, kept, output);
  }

  #encodeLong(word: Uint8Array, length: number, output: TokenList): void {
    if (!this.#rules.fusesUnknown || this.#rules.byteFallback) {
      output.expect(Math.floor(length / Math.max(4, this.#tables.tokens.longest)));
    }
    for (let start = 0, end = 0; start < length; start = end) {
      end = this.#partEnd(word, start, length);
      this.#encodePart(word.subarray(start, end), end - start, output);
    }
  }

  #dropUnknown(word: Uint8Array, length: number): number {
    let kept = 0;
    for (let start = 0, end = 0; start < length; start = end) {
      end = characterEnd(word, start);
      if (find(this.#tables.tokens, word, start, end) < 0) continue;
      for (let at = start; at < end; at++) word[kept++] = word[at] as number;
    }
    return kept;
  }

  /** SentencePiece takes a whole text as one word. No merge crosses a space that no token has in that place. */
  #partEnd(word: Uint8Array, start: number, length: number): number {
    for (let at = start + SHORT_WORD / 2; at < length; at++) {
      if (!isMark(word, at)) continue;
      this.#beforeMarks ??= bytesBeforeMarks(this.#tables);
      if (!this.#beforeMarks[word[at - 1] as number]) return at;
    }
    return length;
  }

  #encodePart(word: Uint8Array, length: number, output: TokenList): void {
    const { ends } = this.#merge(word, length);
    let wasUnknown = false;
    for (let start = 0; start < length; start = ends[start] as number) {
      const end = ends[start] as number;
      const token = find(this.#tables.tokens, word, start, end);
      if (token >= 0) output.push(token);
      wasUnknown = token < 0 && this.#fallBack(word.subarray(start, end), wasUnknown, output);
    }
  }

  #merge(word: Uint8Array, length: number): Symbols {
    const symbols = length <= SHORT_WORD ? this.#short : new Symbols(length);
    const { ends, previous, ranks, queue } = symbols;
    for (let start = 0, end = 0; start < length; start = end) {
      end = characterEnd(word, start);
      ends[start] = end;
      previous[end] = start;
      if (start > 0) this.#offer(word, length, symbols, previous[start] as number);
    }
    while (queue.size > 0) {
      const rank = queue.firstRank;
      const left = queue.pop();
      if (ranks[left] !== rank) continue;
      const right = ends[left] as number;
      const end = ends[right] as number;
      ends[left] = end;
      previous[end] = left;
      ranks[right] = Number.NaN;
      this.#offer(word, length, symbols, left);
      if (left > 0) this.#offer(word, length, symbols, previous[left] as number);
    }
    return symbols;
  }

  /** Queues the joining of the symbol at `left` with the next. */
  #offer(word: Uint8Array, length: number, { ends, ranks, queue }: Symbols, left: number): void {
    const right = ends[left] as number;
    const rank = right < length ? this.#rank(word, left, right, ends[right] as number) : Number.NaN;
    ranks[left] = rank;
    if (!Number.isNaN(rank)) queue.push(rank, left);
  }

  #rank(word: Uint8Array, left: number, right: number, end: number): number {
    const { tokens, merges, scores } = this.#tables;
    if (!merges) {
      const token = find(tokens, word, left, end);
      return token < 0 ? Number.NaN : -(scores?.[token] ?? 0);
    }
    if (end - left >= merges.longest) return Number.NaN;
    const pair = this.#pair;
    let length = 0;
    for (let at = left; at < end; at++) {
      if (at === right) pair[length++] = PAIR_SEPARATOR;
      pair[length++] = word[at] as number;
    }
    const rank = find(merges, pair, 0, length);
    return rank < 0 ? Number.NaN : rank;
  }

  /** Encodes a symbol that is no token, and says whether the unknown token stands for it. */
  #fallBack(symbol: Uint8Array, followsUnknown: boolean, output: TokenList): boolean {
    const { byteFallback, unknown, fusesUnknown } = this.#rules;
    if (characterEnd(symbol, 0) < symbol.length) {
      const detail = 'the vocabulary is damaged: it has a merge whose result is no token.';
      throw new TensorportError('BAD_FILE', detail);
    }
    const bytes = byteFallback ? Array.from(symbol, (byte) => this.#tokenOf(byte)) : [undefined];
    if (bytes.every((token) => token !== undefined)) {
      for (const token of bytes) output.push(token);
      return false;
    }
    if (unknown !== undefined && !(fusesUnknown && followsUnknown)) output.push(unknown);
    return true;
  }

  #tokenOf(byte: number): number | undefined {
    this.#byteTokens ??= Array.from({ length: 256 }, (_, each) =>
      findString(this.#tables.tokens, byteTokenOf(each)),
    );
    return this.#byteTokens[byte];
  }
}

/** For each byte, whether U+2581 follows it inside some token. */
function bytesBeforeMarks({ tokens: { bytes, ends } }: Tables): Uint8Array {
  const found = new Uint8Array(256);
  let start = 0;
  for (const end of ends) {
    for (let at = start + 1; at < end; at++)
      if (isMark(bytes, at)) found[bytes[at - 1] as number] = 1;
    start = end;
  }
  return found;
}
