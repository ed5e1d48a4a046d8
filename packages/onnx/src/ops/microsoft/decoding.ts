// The attention of decoders whose entries each have their own length.

import { badFile, invalid, unsupported } from '../../errors.js';
import { check } from '../../ir/check.js';
import * as dims from '../../ir/dim.js';
import { add, fromSize, less, maximum, minimum, select, subtract } from '../../ir/elementwise.js';
import { broadcast, narrow, pad, reshape, transpose } from '../../ir/layout.js';
import { iota, scalar } from '../../ir/literal.js';
import { describe, sizeOf, type Value } from '../../ir/value.js';
import { sizeIn } from '../arguments.js';
import type { Attributes } from '../attributes.js';
import { attend, band, keyPlaces, mergeHeads, perEntry, splitHeads, withHeads } from '../heads.js';
import { type Call, operator } from '../operator.js';
import { gatherPoints } from '../positions.js';
import { type Angles, rotate, rowsAt } from '../rotation.js';

export const RotaryEmbedding = operator(4, ({ inputs, attributes, label }) => {
  const [input, given, cosines, sines] = inputs;
  if (attributes.float('scale', 1) !== 1) throw unsupported('the attribute "scale"');
  if (attributes.flag('is_packed_batching')) throw unsupported('packed batching');
  const width = attributes.int('rotary_embedding_dim', 0) || widthOf(cosines);
  const stated = attributes.int('num_heads', 0);
  const isFlat = input.shape.length === 3;
  const x = isFlat
    ? splitHeads(input, stated || dims.exact(sizeOf(input, 2)) / width)
    : withHeads(input);
  // One position alone is that of the first token.
  const places =
    given.shape.length < 2
      ? add(reshape(given, []), iota(given.dtype, [1, sizeOf(x, 2)], 1))
      : given;
  const angles = anglesAt(places, [cosines, sines], label);
  const turned = rotate(x, angles, width, attributes.flag('interleaved'));
  return isFlat ? mergeHeads(turned) : turned;
});

function widthOf(cosines: Value): number {
  return 2 * dims.exact(cosines.shape.at(-1) ?? 0);
}

function anglesAt(places: Value, [cosines, sines]: Angles, label: string): Angles {
  return [rowsAt(cosines, places, label), rowsAt(sines, places, label)];
}

export const GroupQueryAttention = operator([1, 16], (call) => {
  const { inputs, attributes, outputCount, label } = call;
  const [, , , pastKey, pastValue, lasts, total, , , , bias, sinks, ...others] = inputs;
  if (!lasts || !total) throw badFile('it lacks seqlens_k or total_sequence_length');
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');
  if (others.some(Boolean)) throw unsupported('an input after head_sink');
  if (attributes.int('qk_output', 0) || outputCount > 3)
    throw unsupported('the output of the scores');

  const [q, k, v] = projections(call);
  const stored = pastKey ? sizeOf(withHeads(pastKey), 2) : 0;
  // A cache may come with room for tokens that are still to come.
  const capacity = dims.max(sizeIn(total), stored);
  const { starts, ends } = extentsOf(lasts, q, stored, capacity, label);
  const turn = rotation(call, starts, sizeOf(q, 2));
  const query = turn(q);
  const key = appended(pastKey, turn(k), starts, capacity);
  const value = appended(pastValue, v, starts, capacity);
  const window = attributes.int('local_window_size', -1);
  const { output } = attend(query, key, value, {
    scale: attributes.float('scale', 0) || undefined,
    softcap: attributes.float('softcap', 0),
    sink: sinkOf(sinks, attributes),
    masks: [
      bias && lengthened(bias, capacity),
      band(query, key, starts, window > 0 ? window - 1 : -1, 0),
      less(keyPlaces(key), ends),
    ],
  });
  return [mergeHeads(output), key, value];
});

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

/** Where each entry's new tokens start and end. Those of a prompt may end in padding. */
function extentsOf(
  lasts: Value,
  query: Value,
  stored: dims.Dim,
  capacity: dims.Dim,
  label: string,
): Record<'starts' | 'ends', Value> {
  const length = sizeOf(query, 2);
  if (dims.less(capacity, length)) {
    throw invalid(
      `${dims.present(length)} new tokens exceed the total of ${dims.present(capacity)}`,
    );
  }
  const checked = check(lasts, lasts, {
    low: 0,
    high: dims.subtract(dims.min(capacity, dims.add(stored, length)), 1),
    problem: `${label}: seqlens_k must be from {low} to {high}, but is {found}`,
  });
  const ends = add(perEntry(checked, sizeOf(query, 0)), 1);
  return { starts: maximum(subtract(ends, fromSize('int32', length)), 0), ends };
}

function rotation(call: Call<1>, starts: Value, length: dims.Dim): (x: Value) => Value {
  const { inputs, attributes, label } = call;
  const [cosines, sines, given] = inputs.slice(7);
  const isInterleaved = attributes.flag('rotary_interleaved');
  if (!attributes.flag('do_rotary')) return (x) => x;
  if (!cosines || !sines) throw badFile('do_rotary needs cos_cache and sin_cache');
  const places = given ?? add(reshape(starts, [sizeOf(starts, 0), 1]), iota('int32', [length], 0));
  const angles = anglesAt(places, [cosines, sines], label);
  return (x) => rotate(x, angles, widthOf(cosines), isInterleaved);
}

/** Each entry's past up to its start, then its new rows, then zeros. */
function appended(past: Value | undefined, rows: Value, starts: Value, capacity: dims.Dim): Value {
  const shape = rows.shape.with(2, capacity);
  const [batch, length] = [sizeOf(rows, 0), sizeOf(rows, 2)];
  const offsets = subtract(iota('int32', [capacity, 1], 0), starts);
  const count = fromSize('int32', length);
  const places = minimum(maximum(reshape(offsets, [batch, capacity]), 0), subtract(count, 1));
  const moved = (): Value => {
    const coordinates = [iota('int32', [batch, 1], 0), places];
    return transpose(gatherPoints(transpose(rows, [0, 2, 1, 3]), coordinates), [0, 2, 1, 3]);
  };
  const fresh = select(less(offsets, count), length === 1 ? broadcast(rows, shape) : moved(), 0);
  if (!past) return fresh;
  if (!dims.equalShapes(withHeads(past).shape.with(2, capacity), shape)) {
    throw invalid(`a past of ${describe(past)} does not go with new rows of ${describe(rows)}`);
  }
  return select(less(offsets, 0), padTo(past, 2, capacity), fresh);
}

function padTo(x: Value, axis: number, length: dims.Dim): Value {
  const none = x.shape.map((): dims.Dim => 0);
  if (dims.equal(sizeOf(x, axis), 0))
    return broadcast(scalar(x.dtype, 0), x.shape.with(axis, length));
  return pad(x, scalar(x.dtype, 0), none, none.with(axis, dims.subtract(length, sizeOf(x, axis))));
}

/** A bias covers the tokens, and not the room after them. */
function lengthened(bias: Value, capacity: dims.Dim): Value {
  return dims.less(sizeOf(withHeads(bias), 3), capacity) ? padTo(bias, 3, capacity) : bias;
}

function sinkOf(sinks: Value | undefined, attributes: Attributes): Value | undefined {
  const isSmooth = attributes.int('smooth_softmax', 0) === 1;
  if (sinks) return reshape(sinks, [dims.product(sinks.shape), 1, 1]);
  return isSmooth ? scalar('float32', 0) : undefined;
}
