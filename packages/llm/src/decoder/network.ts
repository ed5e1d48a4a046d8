// What an architecture builds: one step over the tokens of several sequences, laid end to end.

import type { Steps } from '@tensorport/core/backend';
import type { Value } from '@tensorport/graph/ir';

export interface Attending {
  /** The factor of each score. */
  readonly scale: number;
  /** A query sees so many keys at most, its own included. */
  readonly window?: number | undefined;
  /** A score becomes `softcap × tanh(score / softcap)`. */
  readonly softcap?: number | undefined;
}

/** The tokens of one step, and their way to the cache. */
export interface Pass {
  /** Int32 `[tokens]`, as are their places in their own sequences. */
  readonly tokens: Value;
  readonly positions: Value;
  /**
   * Stores a layer's keys and values, and has each query attend to those of its sequence up to its own. All are
   * float32 `[tokens, heads, depth]`, and so is the result. Each layer calls it once, in order.
   */
  attend(layer: number, heads: readonly [q: Value, k: Value, v: Value], how: Attending): Value;
  /** Of `[tokens, ...]`, the rows whose logits are wanted. */
  wanted(rows: Value): Value;
}

export interface Network {
  readonly vocabularySize: number;
  /** The most tokens that it was made for. */
  readonly contextLength: number;
  readonly layerCount: number;
  readonly keyHeadCount: number;
  readonly headDepth: number;
  /** Float16 for quantized weights, beside whose rounding its own is lost. */
  readonly cacheDType: 'float32' | 'float16';
  /** Float32 `[wanted, vocabularySize]`. `contextLength` is the generator's, by which some rotations are chosen. */
  logits(pass: Pass, contextLength: number): Steps<Value>;
}
