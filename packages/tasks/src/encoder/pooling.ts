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
  gather,
  iota,
  less,
  maximum,
  multiply,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  select,
  sizeOf,
  sqrt,
  type Value,
} from '@tensorport/graph/ir';
import type { Layer } from '@tensorport/llm/tools';
import type { Pooling } from '../api.js';

/** These keep the row of a text that is all prompt finite. */
const LEAST_TOTAL = 1e-9;
const LEAST_STATE = -1e9;

/** Some texts of one length, of which the first `unpooled` tokens do not count. That is int32 `[texts]`. */
export interface Spans {
  readonly length: dims.Dim;
  readonly unpooled: Value;
}

/** `states` is float32 `[texts, length, width]`. */
type Pool = (states: Value, spans: Spans) => Value;

export function firstToken({ unpooled }: Spans): Value {
  return broadcast(scalar('int32', 0), unpooled.shape);
}

export function lastToken({ length, unpooled }: Spans): Value {
  return broadcast(fromSize('int32', dims.subtract(length, 1)), unpooled.shape);
}

function firstPooled({ length, unpooled }: Spans): Value {
  return select(less(unpooled, fromSize('int32', length)), unpooled, 0);
}

/** Of a row for each token, keeps that of one position in each text. */
export function rowsAt(positions: Value, length: dims.Dim): Layer {
  const starts = multiply(iota('int32', positions.shape, 0), fromSize('int32', length));
  const indices = add(starts, positions);
  return (rows) => gather(rows, indices, 0);
}

function chosen(choose: typeof lastToken): Pool {
  return (states, spans) => {
    const rows = reshape(states, [dims.product(states.shape.slice(0, 2)), sizeOf(states, 2)]);
    return rowsAt(choose(spans), spans.length)(rows);
  };
}

/** Float32 `[texts, length]`, with a 1 for each token that counts. */
function marksOf({ length, unpooled }: Spans): Value {
  const firsts = reshape(unpooled, [...unpooled.shape, 1]);
  return convert(elementwise('lessOrEqual', firsts, iota('int32', [1, length], 1)), 'float32');
}

/** The weighted sum, over what `divisorOf` makes of the total of the weights. */
function average(states: Value, weights: Value, divisorOf: Layer = (total) => total): Value {
  const sums = dot(reshape(weights, weights.shape.toSpliced(1, 0, 1)), states);
  const total = maximum(reduceInPlace(weights, 'add', [1]), LEAST_TOTAL);
  return divide(reshape(sums, states.shape.toSpliced(1, 1)), divisorOf(total));
}

const POOLS: Readonly<Record<Pooling, Pool>> = {
  mean: (states, spans) => average(states, marksOf(spans)),
  cls: chosen(firstPooled),
  'last-token': chosen(lastToken),
  max(states, spans) {
    const counts = less(0, reshape(marksOf(spans), states.shape.with(2, 1)));
    return reduce(select(counts, states, LEAST_STATE), 'maximum', [1]);
  },
  'weighted-mean'(states, spans) {
    const ranks = convert(add(iota('int32', [1, spans.length], 1), 1), 'float32');
    return average(states, multiply(marksOf(spans), ranks));
  },
  'mean-sqrt-length': (states, spans) => average(states, marksOf(spans), sqrt),
};

/** The poolings of float32 `[texts, length, width]`, end to end. */
export function pooled(states: Value, unpooled: Value, poolings: readonly Pooling[]): Value {
  const spans = { length: sizeOf(states, 1), unpooled: reshape(unpooled, [sizeOf(states, 0)]) };
  return concat(
    poolings.map((pooling) => POOLS[pooling](states, spans)),
    1,
  );
}

/** The one token that these poolings read, if they read no other. */
export function choiceOf([pooling, ...others]: readonly Pooling[]): typeof lastToken | undefined {
  if (others.length > 0) return undefined;
  return pooling === 'cls' ? firstPooled : pooling === 'last-token' ? lastToken : undefined;
}
