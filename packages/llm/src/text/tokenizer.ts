// What a generator asks of a model's vocabulary and its chat template.

import type { Message, Tool } from '../api.js';

/** Where a tokenizer comes from. It is plain data, so another thread can open it. */
export type TokenizerSource = { readonly gguf: string } | { readonly folder: string };

/** The bytes of all tokens. Those of token `i` are from `ends[i - 1]`, or 0, to `ends[i]`. */
export interface Vocabulary {
  /** What a token adds in the middle of a text. A special token adds nothing. */
  readonly bytes: Uint8Array;
  readonly ends: Uint32Array;
  /** Those that end a turn or a text. */
  readonly endTokens: readonly number[];
  /** The spellings of the special tokens, by their numbers. */
  readonly specials: ReadonlyMap<number, string>;
  /** Whether encoding puts a space before a text, which decoding then drops. */
  readonly addsSpace: boolean;
}

export interface Conversation {
  readonly messages: readonly Message[];
  readonly tools?: readonly Tool[] | undefined;
  readonly values?: Readonly<Record<string, unknown>> | undefined;
}

/** Its work is done off the event loop. While it is idle, it does not keep the process alive. */
export interface Tokenizer extends AsyncDisposable {
  readonly vocabulary: Vocabulary;
  /** The source of the template that a conversation with tools would use. */
  readonly chatTemplate: string | undefined;
  /**
   * With the start token, if the model has one. The spelling of a special token is that token.
   * A text of more than `limit` tokens may be `LIMIT_EXCEEDED`.
   */
  encode(text: string, signal?: AbortSignal, limit?: number): Promise<number[]>;
  /** Up to where the assistant's turn begins. The spelling of a special token in a message stays text. */
  encodeChat(conversation: Conversation, signal?: AbortSignal, limit?: number): Promise<number[]>;
}
