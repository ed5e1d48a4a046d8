// A tokenizer as plain data, whichever files it came from. Its large parts are in shared memory, so a
// thread that replaces another reads no file again.

import { TensorportError } from '@tensorport/core';
import type { Vocabulary } from '../tokenizer.js';
import type { StringTable } from './strings.js';

const MAX_TOKENS = 2 ** 21;

/** A token that is found by its spelling, before the rest of a text is cut into words. */
export interface AddedToken {
  readonly id: number;
  readonly content: string;
  /** It has no text, and a message cannot spell it. */
  readonly special: boolean;
  /** It is looked for after the normalizer. */
  readonly normalized?: boolean;
  /** It is found only between characters that are no part of a word. */
  readonly singleWord?: boolean;
  /** It takes the white space before it. */
  readonly lstrip?: boolean;
  /** It takes the white space after it. */
  readonly rstrip?: boolean | 'ascii';
}

/** A part of tokenizer.json, which `@huggingface/tokenizers` interprets. */
export type LibraryConfig = Readonly<Record<string, unknown>>;

export type SplitBehavior =
  'Isolated' | 'Removed' | 'MergedWithPrevious' | 'MergedWithNext' | 'Contiguous';

/** One pass of cutting a text into words. */
export type WordStep =
  | {
      readonly kind: 'split';
      /** A regular expression of JavaScript, for the flags `gu`. */
      readonly pattern: string;
      readonly behavior: SplitBehavior;
      readonly invert?: boolean;
    }
  | {
      /** Spells each space as `mark`, and may put one in front. */
      readonly kind: 'mark';
      readonly mark: string;
      /** `first` and `each` add none where there is one already. */
      readonly prefix: 'never' | 'first' | 'each' | 'regardless';
    }
  | { readonly kind: 'library'; readonly config: LibraryConfig };

/** How a word becomes tokens, by joining neighbours. */
export interface MergeRules {
  /** A word that is a token is not merged. With `newlines`, only a run of them. */
  readonly wholeWords?: boolean | 'newlines';
  /** A character with no token becomes tokens such as `<0x0A>`. */
  readonly byteFallback?: boolean;
  /** What stands for it otherwise. */
  readonly unknown?: number | undefined;
  readonly fusesUnknown?: boolean;
  /** With neither, whether it is dropped before merging and not after, so that its neighbours meet. */
  readonly dropsEarly?: boolean;
}

export interface WordPieceRules {
  /** Of a token that does not start a word. */
  readonly prefix: string;
  /** A longer word is unknown. */
  readonly maxCharacters: number;
  readonly unknown: number;
}

export interface UnigramRules {
  readonly unknown: number | undefined;
  readonly byteFallback: boolean;
}

/** A part of what a model reads: special tokens, or the first or second text. `type` is its segment. */
export interface Slot {
  readonly content: readonly number[] | 0 | 1;
  readonly type: number;
}

export interface Layouts {
  readonly single: readonly Slot[];
  readonly pair: readonly Slot[];
}

export interface Rules {
  readonly added: readonly AddedToken[];
  readonly normalizer?: LibraryConfig | undefined;
  readonly steps: readonly WordStep[];
  /** Whether tokens spell each byte as one printable character. */
  readonly byteLevel: boolean;
  readonly model:
    | { readonly merging: MergeRules }
    | { readonly wordPiece: WordPieceRules }
    | { readonly unigram: UnigramRules }
    | { readonly library: LibraryConfig };
  /** The tokens around a text. */
  readonly before: readonly number[];
  readonly after: readonly number[];
  /** A GGUF has none. */
  readonly layouts?: Layouts;
}

export interface Tables {
  /** The spellings of the tokens. */
  readonly tokens: StringTable;
  /** The pairs that may join, from the first to do so. */
  readonly merges?: StringTable | undefined;
  /** In the place of merges: any pair that spells a token may join, from the highest score. Unigram's too. */
  readonly scores?: Float32Array | Float64Array | undefined;
}

export interface ChatRules {
  /** By name. `default` serves unless there are tools and a `tool_use`. */
  readonly templates: Readonly<Record<string, string>>;
  /** Such as `bos_token`. */
  readonly variables: Readonly<Record<string, string>>;
  /** What a conversation starts with, even if its template leaves it out. */
  readonly startToken?: number | undefined;
}

export interface Definition {
  readonly tables: Tables;
  readonly rules: Rules;
  readonly chat: ChatRules;
}

/** What a model's files hold. */
export interface Opened {
  readonly definition: Definition;
  readonly vocabulary: Vocabulary;
}

export function checkTokenCount(count: number, path: string): number {
  if (count === 0) throw new TensorportError('BAD_FILE', `${path} has an empty vocabulary.`);
  if (count <= MAX_TOKENS) return count;
  const detail = `${path} numbers ${count} tokens, but the limit is ${MAX_TOKENS}.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail);
}
