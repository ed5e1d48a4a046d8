// What a task asks of a model that reads whole texts: one row of numbers for each.

import type { Client } from '@tensorport/core';
import type { Pooling } from '../api.js';

/** One text, or one pair of them. */
export interface Encoded {
  /** From 1 up to the encoder's `maxLength`, special ones included. */
  readonly tokens: Uint32Array;
  /** The segment of each token. Default: 0. */
  readonly types?: Uint8Array | undefined;
  /** So many first tokens, a prompt's, have no part in a pooling. */
  readonly unpooled?: number | undefined;
}

export interface EncoderOptions {
  readonly client: Client;
  /** The last hidden states in these poolings, end to end, or the logits of the model's classifying head. */
  readonly output: readonly Pooling[] | 'logits';
  readonly signal?: AbortSignal | undefined;
}

export interface Encoder extends AsyncDisposable {
  /** The length of a row. */
  readonly width: number;
  /** The most tokens that its positions allow, if it says. */
  readonly maxLength: number | undefined;
  /** Takes any number of texts, with no padding. Calls that overlap share their steps. */
  run(texts: readonly Encoded[], signal?: AbortSignal): Promise<Float32Array[]>;
}
