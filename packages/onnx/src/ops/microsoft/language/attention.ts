import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  concat,
  convert,
  describe,
  elementwise,
  equal,
  fromSize,
  iota,
  less,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import {
  afterPast,
  attend,
  band,
  keyPlaces,
  LOWEST,
  mergeHeads,
  perEntry,
  shareOf,
  splitHeads,
} from '../../heads.js';
import { operator } from '../../operator.js';
import { matMul } from '../../products.js';
import { workingFloat } from '../../rounding.js';
import { withBias } from '../features.js';
import { isOn } from './switches.js';

export const Attention = operator([2, 7], ({ inputs, attributes }) => {
  const [x, weights, bias, mask, past, scoreBias, pastLength] = inputs;
  if (pastLength || attributes.flag('past_present_share_buffer')) {
    throw unsupported('a past that shares its memory with the present');
  }
  if (attributes.flag('do_rotary')) throw unsupported('the attribute "do_rotary"');
  attributes.ignore('rotary_embedding_dim');
  const projected = withBias(matMul(x, weights), bias);
  const third = (): number[] => Array(3).fill(shareOf(sizeOf(projected, -1), 3));
  const widths = attributes.optionalInts('qkv_hidden_sizes') ?? third();
  const heads = attributes.int('num_heads');
  const [query, k, v] = inThree(projected, widths).map((part) => splitHeads(part, heads)) as Three;
  if (past && (past.shape.length !== 5 || !dims.equal(sizeOf(past, 0), 2))) {
    throw invalid(`the past must be [2, batch, heads, length, size], but is ${describe(past)}`);
  }
  const attendTo = (key: Value, value: Value): Value =>
    attendMasked([query, key, value], past ? sizeOf(past, 3) : 0, mask, scoreBias, attributes);
  if (!past && !dims.equalShapes(k.shape, v.shape)) return attendTo(k, v);
  const stacked = [k, v].map((part) => reshape(part, [1, ...part.shape]));
  if (!past) return [attendTo(k, v), concat(stacked, 0)];
  // Both halves grow as one tensor, which a client can do in place.
  const present = concat([past, concat(stacked, 0)], 3);
  const half = (at: number): Value => reshape(narrow(present, 0, at, 1), present.shape.slice(1));
  return [attendTo(half(0), half(1)), present];
});

export const MultiHeadAttention = operator([1, 10], ({ inputs, attributes, outputCount }) => {
  const [q, k, v, bias, mask, scoreBias, pastKey, pastValue, ...sharing] = inputs;
  if (sharing.some(Boolean)) throw unsupported('a past that shares its memory with the present');
  if (!k || !v) throw unsupported('a query, key and value that are packed together');
  if (outputCount > 3) throw unsupported('the output of the scores');
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');
  const heads = attributes.int('num_heads');
  const widths = [q, k, v].map((x) =>
    dims.exact(x.shape.length === 4 ? dims.multiply(heads, sizeOf(x, 3)) : (x.shape.at(-1) ?? 0)),
  );
  const biases = bias ? inThree(bias, widths) : [];
  // A key or a value that has heads comes from a cache, with its bias in it.
  const [query, newKey, newValue] = [q, k, v].map((x, at) =>
    at > 0 && x.shape.length === 4 ? x : splitHeads(withBias(x, biases[at]), heads),
  ) as Three;
  const [key, value] = [afterPast(pastKey, newKey), afterPast(pastValue, newValue)];
  const offset = pastKey ? sizeOf(pastKey, 2) : 0;
  return [attendMasked([query, key, value], offset, mask, scoreBias, attributes), key, value];
});

type Three = [query: Value, key: Value, value: Value];

function inThree(x: Value, widths: readonly number[]): Three {
  const axis = x.shape.length - 1;
  const fits = widths.length === 3 && widths.every((width) => width > 0);
  if (!fits || axis < 0 || !dims.equal(sizeOf(x, axis), dims.sum(widths))) {
    throw invalid(`${describe(x)} does not split into three parts of ${dims.format(widths)}`);
  }
  return widths.map((width, at) => narrow(x, axis, dims.sum(widths.slice(0, at)), width)) as Three;
}

function attendMasked(
  [query, key, value]: Three,
  offset: dims.Dim,
  mask: Value | undefined,
  bias: Value | undefined,
  attributes: Attributes,
): Value {
  const dtype = workingFloat(query.dtype);
  const hidden = attributes.float('mask_filter_value', -10000);
  const visible = mask && visibleKeys(mask, key);
  const padding = visible && select(visible, scalar(dtype, 0), hidden);
  const earlier = isOn(attributes, 'unidirectional') ? earlierKeys(query, key, offset) : undefined;
  // A later key has the lowest finite score, so it counts where a mask or a bias puts the rest as low.
  const canTie = earlier && (bias || (padding && hidden < LOWEST.float32 / 2));
  const masked = canTie ? select(earlier, padding ?? scalar(dtype, 0), LOWEST[dtype]) : padding;
  const { output } = attend(query, key, value, {
    scale: attributes.float('scale', 0) || undefined,
    masks: [
      masked && bias ? add(masked, convert(bias, dtype)) : (masked ?? bias),
      canTie ? undefined : earlier,
    ],
    isPlain: true,
  });
  return mergeHeads(output);
}

/** Each query sees the keys up to its own place. The last sees all, even if there are more of them. */
function earlierKeys(query: Value, key: Value, offset: dims.Dim): Value | undefined {
  const length = sizeOf(query, 2);
  if (dims.equal(length, 1)) return undefined;
  const earlier = band(query, key, fromSize('int32', offset), -1, 0);
  if (!earlier || !dims.less(dims.add(offset, length), sizeOf(key, 2))) return earlier;
  const isLast = equal(iota('int32', [length, 1], 0), fromSize('int32', dims.subtract(length, 1)));
  return elementwise('or', earlier, isLast);
}

/** A mask holds each entry's end, its end and its start, or a flag for each key. */
function visibleKeys(mask: Value, key: Value): Value | undefined {
  const batch = sizeOf(key, 0);
  const rank = mask.shape.length;
  // One flag for all of an entry's keys is how exporters say that there is no mask.
  if (rank === 2 && dims.equal(sizeOf(mask, 1), 1)) {
    if (!dims.equalShapes(mask.shape, [batch, sizeOf(key, 2)])) return undefined;
  }
  if (rank === 2 || rank === 3) {
    const flags = less(0, convert(mask, 'int32'));
    return reshape(flags, mask.shape.toSpliced(1, 0, ...Array(4 - rank).fill(1)));
  }
  const bound = (at: dims.Dim): Value => perEntry(narrow(mask, 0, at, batch), batch);
  const places = keyPlaces(key);
  if (dims.equalShapes(mask.shape, [batch])) return less(places, bound(0));
  if (dims.equalShapes(mask.shape, [dims.multiply(batch, 2)])) {
    return elementwise(
      'and',
      less(places, bound(0)),
      elementwise('lessOrEqual', bound(batch), places),
    );
  }
  // After the ends, this form has running totals of the lengths, which say nothing more.
  if (dims.equalShapes(mask.shape, [dims.add(dims.multiply(batch, 3), 2)])) {
    return less(places, bound(0));
  }
  throw unsupported(`a mask of ${describe(mask)} for a batch of ${dims.present(batch)}`);
}
