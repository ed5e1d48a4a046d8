import type { WordPieceRules } from './definition.js';
import { find, type StringTable } from './strings.js';
import type { TokenList } from './token-list.js';

/** Takes the longest token that starts a word, then the longest that goes on from there. */
export class WordPiece {
  readonly #tokens: StringTable;
  readonly #rules: WordPieceRules;
  readonly #prefix: Uint8Array;
  readonly #key: Uint8Array;

  constructor(tokens: StringTable, rules: WordPieceRules) {
    this.#tokens = tokens;
    this.#rules = rules;
    this.#prefix = new TextEncoder().encode(rules.prefix);
    this.#key = new Uint8Array(this.#prefix.length + tokens.longest);
  }

  encode(word: Uint8Array, length: number, output: TokenList): void {
    for (const token of this.#piecesOf(word, length) ?? [this.#rules.unknown]) output.push(token);
  }

  #piecesOf(word: Uint8Array, length: number): number[] | undefined {
    let characters = 0;
    for (let at = 0; at < length; at++) if (((word[at] as number) & 0xc0) !== 0x80) characters++;
    if (characters > this.#rules.maxCharacters) return undefined;
    const [key, pieces] = [this.#key, [] as number[]];
    for (let start = 0; start < length; ) {
      const skipped = start === 0 ? 0 : this.#prefix.length;
      let count = Math.min(length - start, this.#tokens.longest);
      key.set(this.#prefix);
      for (let at = 0; at < count; at++) key[skipped + at] = word[start + at] as number;
      let token = find(this.#tokens, key, 0, skipped + count);
      while (token < 0 && --count > 0) token = find(this.#tokens, key, 0, skipped + count);
      if (token < 0) return undefined;
      pieces.push(token);
      start += count;
    }
    return pieces;
  }
}
