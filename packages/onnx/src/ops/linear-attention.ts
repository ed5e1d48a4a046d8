// Attention whose past is a matrix for each head, which every token decays and writes to.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  concat,
  convert,
  describe,
  dot,
  exp,
  multiply,
  narrow,
  reduceInPlace,
  reshape,
  type Step,
  scalar,
  scan,
  sizeOf,
  subtract,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { shareOf } from './heads.js';
import { operator } from './operator.js';

/** What the tokens do to the state, each as `[length, batch, heads, size]`. */
interface Updates {
  readonly key: Value;
  readonly value: Value;
  /** The share of each row of the state that stays. */
  readonly kept: Value | undefined;
  /** How far the state moves from what it holds for the key towards the value. */
  readonly rate: Value | undefined;
}

export const LinearAttention = operator([3, 6], ({ inputs, attributes }) => {
  const [q, k, v, past, decay, beta] = inputs;
  checkRule(attributes, decay, beta);
  attributes.ignore('chunk_size');
  const heads = attributes.int('kv_num_heads');
  const sharing = shareOf(attributes.int('q_num_heads'), heads);
  const [key, value] = [byToken(k, q, heads), byToken(v, q, heads)];
  const [length, batch, , depth] = key.shape as [dims.Dim, dims.Dim, number, number];
  const shape = [batch, heads, depth, sizeOf(value, 3)];
  if (past && !dims.equalShapes(past.shape, shape)) {
    throw invalid(`the state must be ${dims.format(shape)}, but is ${dims.format(past.shape)}`);
  }

  const initial = past ? convert(past, 'float32') : broadcast(scalar('float32', 0), shape);
  const states = statesAfter(initial, {
    key,
    value,
    kept: decay && broadcast(exp(byToken(decay, q, heads)), key.shape),
    rate: beta && broadcast(byToken(beta, q, dims.exact(sizeOf(beta, -1))), key.shape.with(3, 1)),
  });
  const query = reshape(byToken(q, q, heads), [length, batch, heads, sharing, depth]);
  const read = multiply(dot(query, states), attributes.float('scale', 0) || 1 / Math.sqrt(depth));
  const output = reshape(read, [length, batch, dims.product(read.shape.slice(2))]);
  const last = dims.equal(length, 0) ? initial : narrow(states, 0, dims.subtract(length, 1), 1);
  return [
    convert(transpose(output, [1, 0, 2]), q.dtype),
    convert(reshape(last, shape), (past ?? q).dtype),
  ];
});

function checkRule(attributes: Attributes, decay?: Value, beta?: Value): void {
  const rule = attributes.choice('update_rule', ['gated_delta', 'linear', 'gated', 'delta']);
  const expect = (name: string, input: Value | undefined, isNeeded: boolean): void => {
    if (isNeeded === (input !== undefined)) return;
    throw badFile(`the rule "${rule}" ${isNeeded ? 'needs the' : 'takes no'} input ${name}`);
  };
  expect('decay', decay, rule.includes('gated'));
  expect('beta', beta, rule.includes('delta'));
}

/** From `[batch, length, heads * size]`. */
function byToken(x: Value, query: Value, heads: number): Value {
  const tokens = query.shape.slice(0, 2);
  if (x.shape.length !== 3 || !dims.equalShapes(x.shape.slice(0, 2), tokens)) {
    throw invalid(
      `it needs features for ${dims.format(tokens)} tokens where it has ${describe(x)}`,
    );
  }
  const split = reshape(convert(x, 'float32'), [...tokens, heads, shareOf(sizeOf(x, 2), heads)]);
  return transpose(split, [1, 0, 2, 3]);
}

/** `[length, batch, heads, key size, value size]` */
function statesAfter(initial: Value, { key, value, kept, rate }: Updates): Value {
  const parts = [key, value, kept, rate];
  const widths = parts.map((part) => (part ? dims.exact(sizeOf(part, 3)) : 0));
  const matrices = initial.shape.slice(1);
  const flatten = (x: Value, kept: number): Value =>
    reshape(x, [...x.shape.slice(0, kept), dims.product(x.shape.slice(kept))]);

  const step: Step = (flat, row) => {
    const leading = [sizeOf(flat, 0), sizeOf(initial, 1)];
    const fields = reshape(row, [...leading, dims.sum(widths)]);
    const field = (at: number, axis: 2 | 3): Value => {
      const width = widths[at] as number;
      const part = narrow(fields, 2, dims.sum(widths.slice(0, at)), width);
      return reshape(part, [...leading, 1, 1].with(axis, width));
    };
    const before = reshape(flat, [sizeOf(flat, 0), ...matrices]);
    const state = kept ? multiply(before, field(2, 2)) : before;
    const [keys, values] = [field(0, 2), field(1, 3)];
    const held = reduceInPlace(multiply(state, keys), 'add', [2]);
    const written = rate ? multiply(field(3, 3), subtract(values, held)) : values;
    return flatten(add(state, multiply(keys, written)), 1);
  };
  const given = parts.filter((part) => part !== undefined);
  const states = scan(flatten(concat(given, 3), 2), flatten(initial, 1), [], step);
  return reshape(states, [sizeOf(key, 0), ...initial.shape]);
}
