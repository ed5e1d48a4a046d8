// Attention whose past is a matrix for each head, which every token decays and writes to.

import * as dims from '../ir/dim.js';
import { add, multiply, subtract } from '../ir/elementwise.js';
import { callStepForSeveral } from '../ir/kernel.js';
import { concat, narrow, reshape, transpose } from '../ir/layout.js';
import { dot, reduceInPlace } from '../ir/reduce.js';
import { type Step, scan } from '../ir/sequential.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

/** What the tokens do to the state, each as float32 `[batch, length, heads, size]`. */
export interface StateUpdates {
  readonly key: Value;
  readonly value: Value;
  /** The share of each row of the state that stays. It has the key's shape. */
  readonly kept: Value;
  /** How far the state moves from what it holds for the key towards the value. Its size is 1. */
  readonly rate: Value | undefined;
}

const LINEAR_ATTENTION = new Composite<object, Value[]>({
  expand({ operands }) {
    const [query, initial, ...updates] = operands as [Value, Value, ...Value[]];
    const byToken = (x: Value): Value => transpose(x, [1, 0, 2, 3, 4].slice(0, x.shape.length));
    const states = statesAfter(initial, updates.map(byToken));
    const length = sizeOf(query, 1);
    const last = dims.equal(length, 0) ? initial : narrow(states, 0, dims.subtract(length, 1), 1);
    return [byToken(dot(byToken(query), states)), reshape(last, initial.shape)];
  },

  call: (node, _, { kernels: { linearAttention: kernel } }) =>
    kernel && callStepForSeveral(kernel, {}, node),
});

/**
 * What each query reads from the state after its token, and then the last state. The queries are
 * `[batch, length, heads, sharing, key size]`, and a state is `[batch, heads, key size, value size]`.
 */
export function linearAttention(query: Value, initial: Value, updates: StateUpdates): Value[] {
  const { key, value, kept, rate } = updates;
  const read = { dtype: query.dtype, shape: query.shape.with(4, sizeOf(value, 3)) };
  const operands = [query, initial, key, value, kept, ...(rate ? [rate] : [])];
  return LINEAR_ATTENTION.makeSeveral({}, operands, [
    read,
    { dtype: initial.dtype, shape: initial.shape },
  ]);
}

/** `[length, batch, heads, key size, value size]`, from the updates in the order of their fields. */
function statesAfter(initial: Value, parts: readonly Value[]): Value {
  const widths = parts.map((part) => dims.exact(sizeOf(part, 3)));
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
    const state = multiply(reshape(flat, [sizeOf(flat, 0), ...matrices]), field(2, 2));
    const [keys, values] = [field(0, 2), field(1, 3)];
    const held = reduceInPlace(multiply(state, keys), 'add', [2]);
    const written = parts.length > 3 ? multiply(field(3, 3), subtract(values, held)) : values;
    return flatten(add(state, multiply(keys, written)), 1);
  };
  const rows = flatten(concat(parts, 3), 2);
  return reshape(scan(rows, flatten(initial, 1), [], step), [sizeOf(rows, 0), ...initial.shape]);
}
