// Linear attention with its gates' activations, over requests of one length or of many.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  describe,
  divide,
  elementwise,
  exp,
  gather,
  gatherPoints,
  iota,
  less,
  multiply,
  partsAlong,
  reduceInPlace,
  reshape,
  select,
  sizeOf,
  sqrt,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape, requiredIn } from '../../expectations.js';
import { shareOf } from '../../heads.js';
import { gatesFor, recall } from '../../linear-heads.js';
import { type Call, operator } from '../../operator.js';
import { softplus } from '../../softplus.js';
import type { Three } from './masked.js';
import { asColumn, placesIn, requestsOf } from './ragged.js';
import { requireDefaults } from './switches.js';

/** Its states have the value's axis before the key's. */
const SWAPPED = [0, 1, 3, 2];

export const GatedDeltaNet = operator([1, 11], (call) => {
  const { inputs, attributes } = call;
  const [input, , , , rawDecay, rawBeta, past] = inputs;
  requireDefaults(attributes, { state_update_capacity: 0 });
  if (past) checkRank('initial_state', past, 4);
  const [q, k, v] = headsIn(call);
  const { decay, beta } = gatesFor(attributes, rawDecay, rawBeta);
  checkShape('beta', beta, v.shape.slice(0, -1));
  const isSigmoid = attributes.choice('beta_activation', ['none', 'sigmoid']) === 'sigmoid';
  const rate = beta && reshape(convert(beta, 'float32'), v.shape.with(-1, 1));
  const logarithm = decayIn(call, decay && decayByHead(decay, k, v));
  const unit = attributes.flag('qk_l2_norm') ? toUnitLength : (x: Value): Value => x;

  const { spread, collect } = batchingOf(call, v.shape.slice(0, -2));
  const gates = {
    decay: logarithm && spread(logarithm),
    beta: rate && spread(isSigmoid ? elementwise('logistic', rate) : rate),
  };
  const heads = [unit(q), unit(k), v].map(spread) as Three;
  const [read, state] = recall(heads, past && transpose(past, SWAPPED), gates, attributes);
  return [convert(collect(read), input.dtype), transpose(state, SWAPPED)];
});

/** Float32 `[...tokens, heads, size]`. The first input may hold all three, which the state then measures. */
function headsIn({ inputs }: Call<1>): Three {
  const [q, k, v] = inputs;
  checkFloats(q, k, v);
  if (!k !== !v) throw badFile('it has only one of key and value');
  const parts = k && v ? [q, k, v] : unpacked(q, requiredIn(inputs, 6));
  const [query, key, value] = parts.map((x) => convert(x, 'float32')) as Three;
  if (query.shape.length !== 3) checkRank('the query', query, 4);
  checkShape('the key', key, query.shape);
  checkShape('the value', value, [...query.shape.slice(0, -2), ...value.shape.slice(-2)]);
  return [query, key, value];
}

function unpacked(all: Value, state: Value): Value[] {
  const [heads, width, depth] = state.shape.slice(1).map(dims.exact) as [number, number, number];
  const rest = dims.exact(all.shape.at(-1) ?? 0) - heads * width;
  if (rest <= 0) throw invalid(`${describe(all)} has no room for a query and a key`);
  const keys = [shareOf(rest, 2 * depth), depth];
  const shapes = [keys, keys, [heads, width]];
  const parts = partsAlong(all, all.shape.length - 1, shapes.map(dims.product));
  return parts.map((x, at) => reshape(x, [...all.shape.slice(0, -1), ...(shapes[at] as number[])]));
}

function toUnitLength(x: Value): Value {
  return divide(x, sqrt(add(reduceInPlace(multiply(x, x), 'add', [x.shape.length - 1]), 1e-12)));
}

/** There is one for each head, or for each feature of its key. */
function decayByHead(decay: Value, key: Value, value: Value): Value {
  const isOneEach = decay.shape.length < value.shape.length;
  const shape = value.shape.with(-1, isOneEach ? 1 : sizeOf(key, -1));
  checkShape('the decay', decay, isOneEach ? shape.slice(0, -1) : shape);
  return reshape(convert(decay, 'float32'), shape);
}

function decayIn({ inputs, attributes }: Call<1>, raw: Value | undefined): Value | undefined {
  const curve = attributes.choice('gate_activation', [
    'none',
    'softplus',
    'qwen',
    'sigmoid',
    'kda',
  ]);
  const bound = attributes.float('gate_lower_bound', -5);
  if (!raw || curve === 'none') return raw;
  const heads = dims.exact(sizeOf(raw, -2));
  const byHead = (x: Value): Value =>
    broadcast(reshape(x, [heads, shareOf(dims.product(x.shape), heads)]), raw.shape);
  const [speed, shifted] = [
    exp(byHead(requiredIn(inputs, 7))),
    add(raw, byHead(requiredIn(inputs, 8))),
  ];
  if (curve === 'softplus' || curve === 'qwen')
    return multiply(elementwise('negate', speed), softplus(shifted));
  return multiply(elementwise('logistic', multiply(speed, shifted)), bound);
}

/** From the node's axes of tokens to `[batch, length]`, and back. */
type Batching = Record<'spread' | 'collect', (x: Value) => Value>;

function batchingOf({ inputs, label }: Call<1>, tokens: readonly dims.Dim[]): Batching {
  const [offsets, [count = 0, length]] = [inputs[3], tokens];
  const leading =
    (shape: readonly dims.Dim[]) =>
    (x: Value): Value =>
      reshape(x, [...shape, ...x.shape.slice(-2)]);
  if (length !== undefined) {
    if (offsets) throw invalid('with cu_seqlens, the tokens must lie along one axis');
    return { spread: leading(tokens), collect: leading(tokens) };
  }
  if (offsets) return padded(offsets, count, label);
  const batch = dims.exact(sizeOf(requiredIn(inputs, 6), 0));
  if (batch === 0) throw invalid('initial_state has no request');
  return { spread: leading([batch, dims.floorDivide(count, batch)]), collect: leading(tokens) };
}

/** Each request goes on to the length of all with zeros, which leave its state as it is. */
function padded(offsets: Value, count: dims.Dim, label: string): Batching {
  const ragged = requestsOf(offsets, count, label);
  const places = add(asColumn(ragged.starts), iota('int32', [count], 0));
  const isOwn = less(places, asColumn(ragged.ends));
  const isKept = reshape(isOwn, [...isOwn.shape, 1, 1]);
  return {
    spread: (x) => select(isKept, gather(x, select(isOwn, places, 0), 0), 0),
    collect: (x) => gatherPoints(x, [ragged.owners, placesIn(ragged)]),
  };
}
