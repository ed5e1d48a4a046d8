// How the states of a text's tokens become one row.

import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  concat,
  convert,
  divide,
  dot,
  elementwise,
  fromSize,
  iota,
  maximum,
  multiply,
  narrow,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  select,
  sizeOf,
  sqrt,
  type Value,
} from '@tensorport/graph/ir';
import type { Pooling } from '../api.js';
import type { Choice } from './networks/network.js';

/** With these, a text that is all prompt gets what sentence-transformers gives it. */
const LEAST_TOTAL = 1e-9;
const LEAST_STATE = -1e9;

export const firstToken: Choice = (tokens) => broadcast(scalar('int32', 0), [sizeOf(tokens, 0)]);
export const lastToken: Choice = (tokens) =>
  broadcast(fromSize('int32', dims.subtract(sizeOf(tokens, 1), 1)), [sizeOf(tokens, 0)]);

/** `marks` is float32 `[texts, length]`, with a 1 for each token that counts. */
type Pool = (states: Value, marks: Value) => Value;

function sumOf(states: Value, weights: Value): Value {
  const [count, length, width] = states.shape as [dims.Dim, dims.Dim, dims.Dim];
  return reshape(dot(reshape(weights, [count, 1, length]), states), [count, width]);
}

const totalOf = (weights: Value): Value => maximum(reduceInPlace(weights, 'add', [1]), LEAST_TOTAL);
const mean: Pool = (states, weights) => divide(sumOf(states, weights), totalOf(weights));
const rowAt = (states: Value, position: dims.Dim): Value =>
  reshape(narrow(states, 1, position, 1), states.shape.toSpliced(1, 1));

const POOLS: Readonly<Record<Pooling, Pool>> = {
  mean,
  cls: (states) => rowAt(states, 0),
  'last-token': (states) => rowAt(states, dims.subtract(sizeOf(states, 1), 1)),
  max(states, marks) {
    const counts = elementwise('less', 0, reshape(marks, [...marks.shape, 1]));
    return reduce(select(counts, states, LEAST_STATE), 'maximum', [1]);
  },
  'weighted-mean': (states, marks) =>
    mean(states, multiply(marks, convert(add(iota('int32', marks.shape, 1), 1), 'float32'))),
  'mean-sqrt-length': (states, marks) => divide(sumOf(states, marks), sqrt(totalOf(marks))),
};

/** From float32 `[texts, length, width]`, of which each text's first `unpooled` tokens do not count. */
export function pooled(states: Value, unpooled: Value, poolings: readonly Pooling[]): Value {
  const positions = iota('int32', states.shape.slice(0, 2), 1);
  const firsts = reshape(unpooled, [sizeOf(states, 0), 1]);
  const marks = convert(elementwise('lessOrEqual', firsts, positions), 'float32');
  return concat(
    poolings.map((pooling) => POOLS[pooling](states, marks)),
    1,
  );
}

/** The one token that these poolings read, if they read no other. */
export function choiceOf([pooling, ...others]: readonly Pooling[]): Choice | undefined {
  if (others.length > 0) return undefined;
  return pooling === 'cls' ? firstToken : pooling === 'last-token' ? lastToken : undefined;
}
