// The attention of decoders whose entries each have their own length.

import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  broadcast,
  cacheUpdate,
  check,
  describe,
  fromSize,
  iota,
  less,
  minimum,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  slice,
  subtract,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import type { Attributes } from '../../attributes.js';
import { checkShape } from '../../expectations.js';
import {
  around,
  attend,
  keyPlaces,
  mergeHeads,
  perEntry,
  splitHeads,
  withHeads,
} from '../../heads.js';
import { type Call, operator } from '../../operator.js';
import { type Angles, rotate, rowsAt } from '../../rotation.js';
import { isOn } from './switches.js';

export const RotaryEmbedding = operator(4, ({ inputs, attributes, label }) => {
  const [input, given, cosines, sines] = inputs;
  if (attributes.float('scale', 1) !== 1) throw unsupported('the attribute "scale"');
  if (attributes.flag('is_packed_batching')) throw unsupported('packed batching');
  const [part, stated] = [
    attributes.int('rotary_embedding_dim', 0),
    attributes.int('num_heads', 0),
  ];
  const width = part || widthOf(cosines);
  const isFlat = input.shape.length === 3;
  if (isFlat && part && !stated) throw badFile('rotary_embedding_dim needs num_heads');
  const x = isFlat
    ? splitHeads(input, stated || dims.exact(sizeOf(input, 2)) / width)
    : withHeads(input);
  const length = sizeOf(x, 2);
  if (given.shape.length > 1) checkShape('position_ids', given, [sizeOf(given, 0), length]);
  const places = given.shape.length > 1 ? given : countedFrom(given, length);
  const angles = anglesAt(places, [cosines, sines], label);
  const turned = rotate(x, angles, width, isOn(attributes, 'interleaved'));
  return isFlat ? mergeHeads(turned) : turned;
});

/** The positions of `length` tokens, of which the first is at the one element of `first`. */
function countedFrom(first: Value, length: dims.Dim): Value {
  return add(reshape(first, []), iota(first.dtype, [1, length], 1));
}

function widthOf(cosines: Value): number {
  return 2 * dims.exact(cosines.shape.at(-1) ?? 0);
}

function anglesAt(places: Value, [cosines, sines]: Angles, label: string): Angles {
  return [rowsAt(cosines, places, label), rowsAt(sines, places, label)];
}

/** How the tokens of one call lie in the cache. */
interface Step {
  /** The length of the present. A cache may come with room for tokens that are still to come. */
  readonly capacity: dims.Dim;
  /** Whether nothing comes before the queries. Each entry of such a prompt may end in padding. */
  readonly isFirst: boolean;
  /** Whether another layer has put these tokens into the cache, so that no key or value is new. */
  readonly isShared: boolean;
  /** For each entry, the place of its first query and the number of its keys. */
  readonly starts: Value;
  readonly ends: Value;
}

export const GroupQueryAttention = operator([1, 16], (call) => {
  const { inputs, attributes, label } = call;
  const [, , , pastKey, pastValue, lasts, totalGiven, , , , bias, sinks] = inputs;
  if (!lasts || !totalGiven) throw badFile('it lacks seqlens_k or total_sequence_length');
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');
  refuseUnimplemented(call);

  const [q, k, v] = projections(call);
  checkShape('the value, in heads,', v, k.shape);
  const total = sizeIn(totalGiven);
  const step = stepOf(q, k, pastKey, lasts, total, label);
  const turn = rotation(call, step, sizeOf(q, 2));
  const query = turn(q);
  const key = present(pastKey, step.isShared ? k : turn(k), step);
  const value = present(pastValue, v, step);
  // A weight of zero would not hide a NaN in the padding of a prompt.
  const isPadded = step.isFirst && !step.isShared;
  const [softcap, sink] = [attributes.float('softcap', 0), sinkOf(sinks, attributes)];
  // onnxruntime's general kernel stops the window of a padding token at its entry's end. Its tiled one,
  // which takes the simplest nodes, lets the window slide on.
  const isTiled = q.dtype === 'float32' && softcap === 0 && !sink && call.outputCount === 3;
  const stop = step.isFirst && !isTiled ? step.ends : undefined;
  const { output } = attend(query, key, isPadded ? upTo(value, step.ends) : value, {
    scale: attributes.float('scale', 0) || undefined,
    softcap,
    sink,
    masks: [
      bias && lengthened(bias, total, step.capacity),
      inReach(query, key, step.starts, stop, attributes),
      less(keyPlaces(key), step.ends),
    ],
  });
  return [mergeHeads(output), key, value];
});

function refuseUnimplemented({ inputs, attributes, outputCount }: Call<1>): void {
  if (attributes.int('qk_output', 0) || outputCount > 3) {
    throw unsupported('the output of the scores');
  }
  if (attributes.flag('sliding_window_cache'))
    throw unsupported('a cache that holds only a window');
  for (const name of ['k_quant_type', 'v_quant_type']) attributes.choice(name, ['NONE']);
  if (attributes.flag('kv_cache_bit_width') || inputs.slice(12, 14).some(Boolean)) {
    throw unsupported('a quantized cache');
  }
  if (inputs.slice(14).some(Boolean)) throw unsupported('a normalization of the query and the key');
  attributes.ignore('qk_norm_epsilon');
}

/** The query, the key and the value. The first input may hold all three. */
function projections({ inputs: [q, k, v], attributes }: Call<1>): [Value, Value, Value] {
  const [heads, shared] = [attributes.int('num_heads'), attributes.int('kv_num_heads')];
  if (heads < 1 || shared < 1) throw badFile('it must have one head or more');
  if (k && v) return [splitHeads(q, heads), splitHeads(k, shared), splitHeads(v, shared)];
  if (k || v) throw badFile('it has only one of key and value');
  const all = splitHeads(q, heads + 2 * shared);
  return [
    narrow(all, 1, 0, heads),
    narrow(all, 1, heads, shared),
    narrow(all, 1, heads + shared, shared),
  ];
}

function stepOf(
  query: Value,
  key: Value,
  past: Value | undefined,
  lasts: Value,
  total: dims.Dim,
  label: string,
): Step {
  const [length, added] = [sizeOf(query, 2), sizeOf(key, 2)];
  const stored = past ? sizeOf(withHeads(past), 2) : 0;
  const isShared = !dims.equal(added, length);
  if (isShared && !dims.equal(added, 0)) {
    throw invalid(
      `the key must have the query's length of ${dims.present(length)}, or 0 if the cache is shared, but has ${dims.present(added)}`,
    );
  }
  if (isShared && dims.less(stored, total)) {
    throw invalid(
      `with no new keys, the past must hold all ${dims.present(total)} tokens, but holds ${dims.present(stored)}`,
    );
  }
  if (dims.less(total, length)) {
    throw invalid(`${dims.present(length)} new tokens exceed the total of ${dims.present(total)}`);
  }
  const capacity = dims.max(total, stored);
  const isFirst = dims.equal(total, length);
  const checked = check(lasts, lasts, {
    low: isFirst ? 0 : dims.subtract(length, 1),
    high: dims.subtract(dims.min(capacity, dims.add(stored, added)), 1),
    problem: `${label}: seqlens_k must be from {low} to {high}, but is {found}`,
  });
  const ends = add(perEntry(checked, sizeOf(query, 0)), 1);
  const starts = isFirst
    ? broadcast(scalar('int32', 0), ends.shape)
    : subtract(ends, fromSize('int32', length));
  return { capacity, isFirst, isShared, starts, ends };
}

/** The keys that order lets a query see. Its window counts the query itself, so one of 0 is empty. */
function inReach(
  query: Value,
  key: Value,
  starts: Value,
  stop: Value | undefined,
  attributes: Attributes,
): Value | undefined {
  const window = attributes.int('local_window_size', -1);
  if (!attributes.flag('causal', true)) {
    if (window === -1) return undefined;
    throw badFile(`local_window_size must be -1 when causal is 0, but is ${window}`);
  }
  if (window === 0) return scalar('bool', 0);
  const places = add(iota('int32', [sizeOf(query, 2), 1], 0), starts);
  return around(
    key,
    stop && window > 0 ? minimum(places, subtract(stop, 1)) : places,
    window - 1,
    0,
  );
}

function rotation(call: Call<1>, step: Step, length: dims.Dim): (x: Value) => Value {
  const { inputs, attributes, label } = call;
  const [cosines, sines, given] = inputs.slice(7);
  const isInterleaved = isOn(attributes, 'rotary_interleaved');
  if (!isOn(attributes, 'do_rotary')) return (x) => x;
  if (!cosines || !sines) throw badFile('do_rotary needs cos_cache and sin_cache');
  const angles = anglesAt(placesOf(given, step, length), [cosines, sines], label);
  return (x) => rotate(x, angles, widthOf(cosines), isInterleaved);
}

/** The queries' positions. In a first prompt, every entry counts on from the very first one given. */
function placesOf(given: Value | undefined, { isFirst, starts }: Step, length: dims.Dim): Value {
  const batch = sizeOf(starts, 0);
  if (!given) return add(reshape(starts, [batch, 1]), iota('int32', [length], 0));
  const shape = [batch, length];
  const fits = given.shape.length === 2 && dims.equal(sizeOf(given, 0), batch);
  if (!fits || dims.less(sizeOf(given, 1), length)) {
    throw invalid(
      `position_ids must have the shape ${dims.format(shape)}, not ${dims.format(given.shape)}`,
    );
  }
  if (shape.includes(0)) return slice(given, [0, 0], shape);
  if (isFirst) return countedFrom(slice(given, [0, 0], [1, 1]), length);
  if (dims.equal(sizeOf(given, 1), length)) return given;
  // onnxruntime reads a wider tensor as one list.
  return reshape(narrow(asRows(given), 0, 0, dims.product(shape)), shape);
}

/** The keys or the values of every token so far. */
function present(past: Value | undefined, rows: Value, step: Step): Value {
  if (past && !dims.equalShapes(withHeads(past).shape.with(2, 0), rows.shape.with(2, 0))) {
    throw invalid(`a past of ${describe(past)} does not go with new rows of ${describe(rows)}`);
  }
  if (past && step.isShared) return upTo(past, step.ends);
  if (past && past.dtype !== rows.dtype) throw badFile(`it mixes ${past.dtype} and ${rows.dtype}`);
  return cacheUpdate(past ?? narrow(rows, 2, 0, 0), rows, step.starts, step.capacity);
}

/** Each entry's rows up to its end, then zeros. */
function upTo(cache: Value, ends: Value): Value {
  return select(less(iota('int32', [sizeOf(cache, 2), 1], 0), ends), cache, 0);
}

/** A bias covers the tokens, and not the room after them. */
function lengthened(bias: Value, total: dims.Dim, capacity: dims.Dim): Value {
  const keys = sizeOf(withHeads(bias), 3);
  if (dims.less(keys, total)) {
    throw invalid(
      `attention_bias must cover all ${dims.present(total)} tokens, but is ${describe(bias)}`,
    );
  }
  return dims.less(keys, capacity) ? withZeros(bias, 3, 0, dims.subtract(capacity, keys)) : bias;
}

function sinkOf(sinks: Value | undefined, attributes: Attributes): Value | undefined {
  const isSmooth = isOn(attributes, 'smooth_softmax');
  if (sinks) return reshape(sinks, [dims.product(sinks.shape), 1, 1]);
  return isSmooth ? scalar('float32', 0) : undefined;
}
