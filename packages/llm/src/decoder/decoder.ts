// What the scheduler asks of a model: the next logits of several sequences, from a cache that it keeps.

import type { Client } from '@tensorport/core';

/** One reply's tokens in the cache. Disposing it frees its room, though later sequences may still find its tokens. */
export interface Sequence extends Disposable {
  /** How many tokens the cache holds of it. Each step adds those of its chunk. */
  readonly length: number;
  /** Takes room for `length` tokens in all. It gives false, and takes none, if other sequences hold too much. */
  reserve(length: number): boolean;
}

/** The next tokens of a sequence, which has reserved their room. */
export interface Chunk {
  readonly sequence: Sequence;
  readonly tokens: readonly number[];
  /** For how many of its last tokens the logits are wanted. It may be 0. */
  readonly wanted: number;
}

export interface DecoderOptions {
  readonly client: Client;
  readonly contextLength?: number | undefined;
  readonly cacheBytes?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * A model and its cache. Nothing of it or of its sequences is called while a step is under way. On cpu, no bit of
 * a token's logits depends on the other chunks, on how its sequence was cut, or on what was reused.
 */
export interface Decoder extends AsyncDisposable {
  /** The length of a row of logits. */
  readonly vocabularySize: number;
  /** A sequence that is alone can always reserve so many tokens. */
  readonly contextLength: number;
  readonly cacheBytes: number;
  /** What live sequences hold. */
  readonly usedCacheBytes: number;
  /** A sequence that starts with as many of `tokens` as the cache has. */
  open(tokens: readonly number[]): Sequence;
  /** Gives each chunk's `[wanted, vocabularySize]`, which lasts until the next step and may be written to. */
  step(chunks: readonly Chunk[]): Promise<Float32Array[]>;
}
