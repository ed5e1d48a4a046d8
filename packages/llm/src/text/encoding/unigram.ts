import type { Tables, UnigramRules } from './definition.js';
import { byteTokenOf } from './spellings.js';
import { find, findString, type StringTable } from './strings.js';
import type { TokenList } from './token-list.js';

/** How much less likely than any token a character with none is. */
const UNKNOWN_PENALTY = 10;
const NO_TOKEN = -1;

/** The best way to spell a word up to some place, by its last token. */
interface Path {
  readonly score: number;
  readonly token: number;
  readonly start: number;
}

/** Cuts a word into the tokens whose scores have the highest sum. */
export class Unigram {
  readonly #tokens: StringTable;
  readonly #scores: NonNullable<Tables['scores']>;
  readonly #rules: UnigramRules;
  readonly #unknownScore: number;

  constructor({ tokens, scores = new Float64Array(0) }: Tables, rules: UnigramRules) {
    this.#tokens = tokens;
    this.#scores = scores;
    this.#rules = rules;
    let least = Number.POSITIVE_INFINITY;
    for (const score of scores) least = Math.min(least, score);
    this.#unknownScore = least - UNKNOWN_PENALTY;
  }

  encode(word: Uint8Array, length: number, output: TokenList): void {
    const paths = this.#bestPaths(word, length);
    const backwards: number[] = [];
    for (let end = length; end > 0; ) {
      const { token, start } = paths[end] as Path;
      if (token !== NO_TOKEN) backwards.push(token);
      else this.#addUnknown(word.subarray(start, end), backwards);
      end = start;
    }
    for (const token of backwards.reverse()) output.push(token);
  }

  #bestPaths(word: Uint8Array, length: number): (Path | undefined)[] {
    const paths = new Array<Path | undefined>(length + 1);
    const isInCharacter = (at: number): boolean => at < length && (word[at] as number) >> 6 === 2;
    for (let start = 0; start < length; start++) {
      if (isInCharacter(start)) continue;
      const before = paths[start]?.score ?? 0;
      const last = Math.min(length, start + Math.max(this.#tokens.longest, 4));
      for (let end = start + 1, characters = 0; end <= last; end++) {
        if (isInCharacter(end)) continue;
        const token = find(this.#tokens, word, start, end);
        if (++characters > 1 && token === NO_TOKEN) continue;
        const score = before + (this.#scores[token] ?? this.#unknownScore);
        const known = paths[end];
        if (!known || score > known.score) paths[end] = { score, token, start };
      }
    }
    return paths;
  }

  /** A run of characters that have no token, and none for their bytes, is one unknown token. */
  #addUnknown(character: Uint8Array, backwards: number[]): void {
    const { byteFallback, unknown } = this.#rules;
    const bytes = byteFallback
      ? Array.from(character, (byte) => findString(this.#tokens, byteTokenOf(byte)))
      : [undefined];
    if (bytes.every((token) => token !== undefined)) backwards.push(...bytes.reverse());
    else if (unknown !== undefined && backwards.at(-1) !== unknown) backwards.push(unknown);
  }
}
