import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  convert,
  fromSize,
  isFloat,
  less,
  pad,
  scalar,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import {
  afterPast,
  attend,
  band,
  keyPlaces,
  mergeHeads,
  perEntry,
  splitHeads,
  withHeads,
} from './heads.js';
import { operator } from './operator.js';
import { type Angles, anglesAt, rotate } from './rotation.js';

export const Attention = operator([3, 7], ({ inputs, attributes }) => {
  const [q, k, v, mask, pastKey, pastValue, validCounts] = inputs;
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');
  if (pastKey && validCounts) throw badFile('it has both a past and nonpad_kv_seqlen');
  const query = headsOf(q, attributes, 'q_num_heads');
  const key = afterPast(pastKey, headsOf(k, attributes, 'kv_num_heads'));
  const value = afterPast(pastValue, headsOf(v, attributes, 'kv_num_heads'));

  const ends = validCounts && perEntry(validCounts, sizeOf(query, 0));
  const offset = ends
    ? subtract(ends, fromSize('int32', sizeOf(query, 2)))
    : fromSize('int32', pastKey ? sizeOf(pastKey, 2) : 0);
  const before = attributes.int('left_window_size', -1);
  const after = attributes.int('right_window_size', -1);
  const { output, stages } = attend(query, key, value, {
    scale: attributes.get('scale', 'floats')?.[0],
    softcap: attributes.float('softcap', 0),
    precision: attributes.dtype('softmax_precision', 'float32'),
    masks: [
      mask && lengthened(mask, sizeOf(key, 2)),
      band(query, key, offset, before, attributes.flag('is_causal') ? 0 : after),
      ends && less(keyPlaces(key), ends),
    ],
  });
  const mode = attributes.int('qk_matmul_output_mode', 0);
  const stage = stages[mode];
  if (!stage) throw unsupported(`the value ${mode} of the attribute "qk_matmul_output_mode"`);
  return [q.shape.length === 3 ? mergeHeads(output) : output, key, value, convert(stage, q.dtype)];
});

/** A tensor of rank 3 has its heads side by side, and an attribute counts them. */
function headsOf(x: Value, attributes: Attributes, name: string): Value {
  if (x.shape.length === 3) return splitHeads(x, attributes.int(name));
  const stated = attributes.int(name, 0);
  if (stated === 0 || dims.equal(sizeOf(withHeads(x), 1), stated)) return withHeads(x);
  throw invalid(`${name} is ${stated}, but the shape is ${dims.format(x.shape)}`);
}

/** A mask that is too short hides the remaining keys. */
function lengthened(mask: Value, keys: dims.Dim): Value {
  const length = mask.shape.at(-1) ?? keys;
  if (dims.equal(length, keys) || dims.less(keys, length)) return mask;
  const bias = mask.dtype === 'bool' || isFloat(mask.dtype) ? mask : convert(mask, 'float32');
  const none = mask.shape.map((): dims.Dim => 0);
  const hidden = scalar(bias.dtype, bias.dtype === 'bool' ? 0 : -Infinity);
  return pad(bias, hidden, none, none.with(-1, dims.subtract(keys, length)));
}

export const RotaryEmbedding = operator([3, 4], ({ inputs, attributes, label }) => {
  const [input, cosines, sines, places] = inputs;
  const x = input.shape.length === 3 ? headsOf(input, attributes, 'num_heads') : withHeads(input);
  attributes.ignore('num_heads');
  const angles: Angles = places ? anglesAt(places, [cosines, sines], label) : [cosines, sines];
  const width = attributes.int('rotary_embedding_dim', 0) || dims.exact(sizeOf(x, 3));
  const turned = rotate(x, angles, width, attributes.flag('interleaved'));
  return input.shape.length === 3 ? mergeHeads(turned) : turned;
});
