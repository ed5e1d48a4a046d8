// What each format gives the scheduler: a way to run some texts of one length.

import { type HostTensor, type Tensor, toFloat32 } from '@tensorport/core';
import type { Encoded } from './encoder.js';

export type Batch = readonly [Encoded, ...Encoded[]];

export interface Runner extends AsyncDisposable {
  readonly maxLength: number | undefined;
  /** Tokens, and segments, must be below these. */
  readonly vocabularySize: number;
  readonly typeCount: number | undefined;
  /** False if a text's result would depend on the others of its run. */
  readonly takesBatches: boolean;
  /** Gives the rows of the texts, end to end. */
  run(texts: Batch, signal: AbortSignal | undefined): Promise<Float32Array>;
}

/** Int32 `[texts, length]`, with zeros for a text that has no such row. */
export function stacked(
  texts: Batch,
  rowOf: (text: Encoded) => ArrayLike<number> | undefined,
): HostTensor<'int32'> {
  const { length } = texts[0].tokens;
  const data = new Int32Array(texts.length * length);
  for (const [at, text] of texts.entries()) data.set(rowOf(text) ?? [], at * length);
  return { dtype: 'int32', shape: [texts.length, length], data };
}

export function unpooledOf(texts: readonly Pick<Encoded, 'unpooled'>[]): HostTensor<'int32'> {
  const data = Int32Array.from(texts, ({ unpooled = 0 }) => unpooled);
  return { dtype: 'int32', shape: [texts.length], data };
}

export async function readFloats(tensor: Tensor): Promise<Float32Array> {
  const { dtype, shape } = tensor;
  const data = await tensor.read();
  return data instanceof Float32Array ? data : toFloat32({ dtype, shape, data } as HostTensor);
}
