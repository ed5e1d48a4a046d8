// From a text to its tokens: added tokens first, then the normalizer, the words, and each word's tokens.

import { AddedTokens } from './added-tokens.js';
import type { Definition, Rules, Tables } from './definition.js';
import { Merger } from './merger.js';
import { spellBytes } from './spellings.js';
import { TokenList } from './token-list.js';
import { Unigram } from './unigram.js';
import { WordPiece } from './word-piece.js';
import { type Cutter, cutterOf, type Library } from './words.js';

type WordEncoder = (word: string, output: TokenList) => void;
type WordModel = Merger | Unigram | WordPiece;

/** Of a word that is encoded in memory that is kept. */
const SHORT_LENGTH = 1024;

const utf8 = new TextEncoder();

export class Encoder {
  readonly #rules: Rules;
  readonly #raw: AddedTokens;
  readonly #normalized: AddedTokens;
  readonly #normalize: (text: string) => string;
  readonly #cut: Cutter;
  readonly #encodeWord: WordEncoder;

  static async of(definition: Pick<Definition, 'tables' | 'rules'>): Promise<Encoder> {
    const { normalizer, steps, model } = definition.rules;
    const needsLibrary =
      normalizer || 'library' in model || steps.some(({ kind }) => kind === 'library');
    return new Encoder(definition, needsLibrary ? await import('./library.js') : undefined);
  }

  private constructor(
    { tables, rules }: Pick<Definition, 'tables' | 'rules'>,
    library: Library | undefined,
  ) {
    const { added, normalizer, steps, model, byteLevel } = rules;
    this.#rules = rules;
    this.#normalize = normalizer && library ? library.normalizerOf(normalizer) : (text) => text;
    this.#raw = new AddedTokens(added.filter(({ normalized }) => !normalized));
    this.#normalized = new AddedTokens(
      added
        .filter(({ normalized }) => normalized)
        .map((token) => ({ ...token, content: this.#normalize(token.content) })),
    );
    this.#cut = cutterOf(steps, library);
    this.#encodeWord =
      'library' in model
        ? libraryEncoder((library as Library).modelOf(model.library), byteLevel)
        : byteEncoder(modelOf(tables, model), byteLevel);
  }

  /** With the tokens that the model puts around a text. */
  encode(text: string, limit: number): number[] {
    const output = new TokenList(limit);
    for (const token of this.#rules.before) output.push(token);
    this.encodeInto(output, text);
    for (const token of this.#rules.after) output.push(token);
    return output.tokens;
  }

  /** The character `mask` hides the special token that it is in, and is no part of the text. */
  encodeInto(output: TokenList, text: string, mask?: string): void {
    const take = (word: string): void => this.#encodeWord(word, output);
    let isFirst = true;
    for (const part of this.#parts(text.replace(/\p{Cs}/gu, '\ufffd'), mask)) {
      if (typeof part === 'number') output.push(part);
      else this.#cut(mask ? part.replaceAll(mask, '') : part, isFirst, take);
      isFirst = false;
    }
  }

  *#parts(text: string, mask: string | undefined): Generator<string | number> {
    for (const part of this.#raw.split(text, mask)) {
      if (typeof part === 'number') yield part;
      else yield* this.#normalized.split(this.#normalize(part), mask);
    }
  }
}

function modelOf(tables: Tables, model: Exclude<Rules['model'], { library: unknown }>): WordModel {
  if ('merging' in model) return new Merger(tables, model.merging);
  if ('unigram' in model) return new Unigram(tables, model.unigram);
  return new WordPiece(tables.tokens, model.wordPiece);
}

function byteEncoder(model: WordModel, byteLevel: boolean): WordEncoder {
  const [shortBytes, shortLetters] = [
    new Uint8Array(3 * SHORT_LENGTH),
    new Uint8Array(6 * SHORT_LENGTH),
  ];
  return (word, output) => {
    const isShort = word.length <= SHORT_LENGTH;
    const bytes = isShort ? shortBytes : utf8.encode(word);
    const length = isShort ? utf8.encodeInto(word, bytes).written : bytes.length;
    if (!byteLevel) return model.encode(bytes, length, output);
    const letters = isShort ? shortLetters : new Uint8Array(2 * length);
    model.encode(letters, spellBytes(bytes, length, letters), output);
  };
}

function libraryEncoder(model: (word: string) => number[], byteLevel: boolean): WordEncoder {
  return (word, output) => {
    for (const token of model(byteLevel ? lettersOf(word) : word)) output.push(token);
  };
}

function lettersOf(word: string): string {
  const bytes = utf8.encode(word);
  const letters = Buffer.alloc(2 * bytes.length);
  return letters.toString('utf8', 0, spellBytes(bytes, bytes.length, letters));
}
