import { hostTensor } from '@tensorport/core';
import { fetchModelFile } from '@tensorport/hub';
import type { Feeds } from '../sides/session.js';

const OPENING_TOKEN = 101;
const CLOSING_TOKEN = 102;
const FIRST_WORD = 2000;
const WORD_COUNT = 28_000;

/** MiniLM's dimensions. */
export const MINILM = { layers: 6, width: 384, heads: 12, hidden: 1536 } as const;

/** The path of one of MiniLM's ONNX files, which is downloaded once. */
export function fetchMiniLm(name: 'model' | 'model_quantized' = 'model'): Promise<string> {
  return fetchModelFile('Xenova/all-MiniLM-L6-v2', `onnx/${name}.onnx`);
}

/** Full rows of words from all over the vocabulary, the same every time. */
export function miniLmFeeds(batch: number, length: number): Feeds {
  const shape = [batch, length];
  const ids = Array.from({ length: batch * length }, (_, index) => {
    if (index % length === 0) return OPENING_TOKEN;
    if (index % length === length - 1) return CLOSING_TOKEN;
    return FIRST_WORD + ((index * 7919) % WORD_COUNT);
  });
  return {
    input_ids: hostTensor('int64', shape, ids),
    attention_mask: hostTensor('int64', shape, new Int32Array(ids.length).fill(1)),
    token_type_ids: hostTensor('int64', shape, new Int32Array(ids.length)),
  };
}
