// What the operators of linear attention share. A tensor with heads is `[batch, length, heads, size]`.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  broadcast,
  convert,
  describe,
  exp,
  linearAttention,
  multiply,
  reshape,
  scalar,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { checkFloats, checkShape } from './expectations.js';
import { shareOf } from './heads.js';

/** The logarithm of the share of the state that stays, and the rate at which it moves. */
export type Gates = Record<'decay' | 'beta', Value | undefined>;

type Three = readonly [query: Value, key: Value, value: Value];

/** Those that the node's rule reads. */
export function gatesFor(attributes: Attributes, decay?: Value, beta?: Value): Gates {
  const rule = attributes.choice('update_rule', ['gated_delta', 'linear', 'gated', 'delta']);
  const taken = (name: string, input: Value | undefined, part: string): Value | undefined => {
    if (!rule.includes(part)) return undefined;
    if (input) return input;
    throw badFile(`the rule "${rule}" needs the input ${name}`);
  };
  return { decay: taken('decay', decay, 'gated'), beta: taken('beta', beta, 'delta') };
}

/** LinearAttention, on tensors of `[batch, length, heads * size]`. */
export function attendLinearly(
  [q, k, v]: Three,
  past: Value | undefined,
  { decay, beta }: Gates,
  attributes: Attributes,
): Value[] {
  checkFloats(q, k, v);
  const heads = attributes.int('kv_num_heads');
  const query = byHead(q, q, attributes.int('q_num_heads'));
  const key = byHead(k, q, shareOf(k.shape.at(-1) ?? 0, dims.exact(sizeOf(query, 3))));
  const gates = {
    decay: decay && byHead(decay, q, heads),
    beta: beta && byHead(beta, q, dims.exact(beta.shape.at(-1) ?? 0)),
  };
  const [read, state] = recall([query, key, byHead(v, q, heads)], past, gates, attributes);
  const output = reshape(read, [...read.shape.slice(0, 2), dims.product(read.shape.slice(2))]);
  return [convert(output, q.dtype), convert(state, (past ?? q).dtype)];
}

/**
 * The scaled results and the last state, from float32 tensors with heads. There is a state for each head of
 * the value. Neighbours may share a head of the query or the key, or have several of the query each.
 */
export function recall(
  [query, k, value]: Three,
  past: Value | undefined,
  { decay, beta }: Gates,
  attributes: Attributes,
): [read: Value, state: Value] {
  attributes.ignore('chunk_size');
  const [batch, length] = [sizeOf(value, 0), sizeOf(value, 1)];
  const [heads, depth] = [dims.exact(sizeOf(value, 2)), dims.exact(sizeOf(query, 3))];
  const shape = [batch, heads, depth, sizeOf(value, 3)];
  checkShape('the state', past, shape);
  const initial = past ? convert(past, 'float32') : broadcast(scalar('float32', 0), shape);
  const readers = Math.max(dims.exact(sizeOf(query, 2)), heads);
  const queries = reshape(repeated(query, readers), [
    batch,
    length,
    heads,
    shareOf(readers, heads),
    depth,
  ]);
  const key = repeated(k, heads);
  const [read, state] = linearAttention(queries, initial, {
    key,
    value,
    kept: broadcast(decay ? exp(decay) : scalar('float32', 1), key.shape),
    rate: beta && broadcast(beta, key.shape.with(3, 1)),
  }) as [Value, Value];
  const scaled = multiply(read, attributes.float('scale', 0) || 1 / Math.sqrt(depth));
  return [reshape(scaled, value.shape.with(2, readers)), state];
}

function byHead(x: Value, query: Value, heads: number): Value {
  const tokens = query.shape.slice(0, 2);
  if (x.shape.length !== 3 || !dims.equalShapes(x.shape.slice(0, 2), tokens)) {
    throw invalid(
      `it needs features for ${dims.format(tokens)} tokens where it has ${describe(x)}`,
    );
  }
  return reshape(convert(x, 'float32'), [...tokens, heads, shareOf(sizeOf(x, 2), heads)]);
}

/** With each head as many times as makes `heads`. */
function repeated(x: Value, heads: number): Value {
  const times = shareOf(heads, dims.exact(sizeOf(x, 2)));
  if (times === 1) return x;
  return reshape(
    broadcast(x, x.shape.toSpliced(3, 0, times), [0, 1, 2, 4]),
    x.shape.with(2, heads),
  );
}
