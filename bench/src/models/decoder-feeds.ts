// The peer's process imports this too, so it loads nothing of tensorport.

import type { HostTensor } from '@tensorport/core';
import type { Feeds } from '../sides/session.js';

/** The dimensions of `exportedDecoder`. */
export const DECODER = {
  layers: 8,
  heads: 8,
  cacheHeads: 4,
  depth: 64,
  hidden: 768,
  vocabulary: 2000,
} as const;

/** For each output that is part of the cache, the input that takes it in the next step. */
export const CACHE_LINKS: Readonly<Record<string, string>> = Object.fromEntries(
  Array.from({ length: DECODER.layers }, (_, layer) => [`${layer}.key`, `${layer}.value`])
    .flat()
    .map((name) => [`present.${name}`, `past_key_values.${name}`]),
);

/** The floats that one token adds to one part of the cache. */
export const TOKEN_FLOATS = DECODER.cacheHeads * DECODER.depth;

/** The inputs, but for the cache, of `length` tokens that follow `past` others. */
export function tokenFeeds(past: number, length: number): Feeds {
  const row = (count: number, valueAt: (at: number) => number): HostTensor => {
    const data = BigInt64Array.from({ length: count }, (_, at) => BigInt(valueAt(at)));
    return { dtype: 'int64', shape: [1, count], data };
  };
  return {
    input_ids: row(length, (at) => ((past + at) * 7919) % DECODER.vocabulary),
    attention_mask: row(past + length, () => 1),
    position_ids: row(length, (at) => past + at),
  };
}

/** A cache of `past` tokens, each part of which is the start of `values`. */
export function cacheFeeds(past: number, values: Float32Array = new Float32Array()): Feeds {
  const part: HostTensor = {
    dtype: 'float32',
    shape: [1, DECODER.cacheHeads, past, DECODER.depth],
    data: values.subarray(0, past * TOKEN_FLOATS),
  };
  return Object.fromEntries(Object.values(CACHE_LINKS).map((name) => [name, part]));
}
