// A decoder's plainest attention, as one node that never reads the padding of its cache.

import * as dims from '@tensorport/graph/dims';
import {
  attention,
  broadcast,
  convert,
  reshape,
  scalar,
  sizeOf,
  type Value,
  ZEROES,
} from '@tensorport/graph/ir';
import type { Three } from './masked.js';

const DTYPES = ['float32', 'float16', 'bfloat16'];

/** What does not is computed as it is defined, which also says what is wrong with it. */
export function suitsKernel([query, key, value]: Three): boolean {
  const [heads, shared, depth] = [sizeOf(query, 1), sizeOf(key, 1), sizeOf(query, 3)];
  return (
    DTYPES.includes(query.dtype) &&
    [key, value].every(({ dtype }) => dtype === query.dtype) &&
    dims.exact(depth) > 0 &&
    dims.exact(heads) % dims.exact(shared) === 0 &&
    dims.equal(depth, sizeOf(key, 3)) &&
    dims.equal(sizeOf(query, 0), sizeOf(key, 0)) &&
    dims.equalShapes(key.shape, value.shape)
  );
}

/** `[batch, length, heads * size]`, where `visible` is `[batch, 1, length or 1, keys]`. */
export function attendToVisible(heads: Three, visible: Value, scale: number | undefined): Value {
  const [query, key, value] = heads.map((x) => convert(x, 'float32')) as [Value, Value, Value];
  const [batch, depth] = [sizeOf(query, 0), dims.exact(sizeOf(query, 3))];
  const bias = broadcast(scalar('float32', 0), [batch, 1, 1, 1]);
  const output = attention([query, key, value, bias, visible], {
    scale: scale ?? 1 / Math.sqrt(depth),
    hiddenScore: -Infinity,
    zeroes: ZEROES.empty,
    stopsAtLastSeen: true,
  });
  const features = dims.multiply(sizeOf(query, 1), depth);
  return convert(reshape(output, [batch, sizeOf(query, 2), features]), heads[0].dtype);
}
