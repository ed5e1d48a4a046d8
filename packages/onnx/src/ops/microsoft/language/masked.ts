// Attention under the masks of Attention and MultiHeadAttention.

import { invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  describe,
  elementwise,
  equal,
  fromSize,
  iota,
  less,
  maximum,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  slice,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkShape } from '../../expectations.js';
import { attend, band, keyPlaces, LOWEST, mergeHeads, perEntry } from '../../heads.js';
import { workingFloat } from '../../rounding.js';
import { isOn } from './switches.js';

export type Three = [query: Value, key: Value, value: Value];

export function inThree(x: Value, widths: readonly number[]): Three {
  const axis = x.shape.length - 1;
  const fits = widths.length === 3 && widths.every((width) => width > 0);
  if (!fits || axis < 0 || !dims.equal(sizeOf(x, axis), dims.sum(widths))) {
    throw invalid(`${describe(x)} does not split into three parts of ${dims.format(widths)}`);
  }
  return widths.map((width, at) => narrow(x, axis, dims.sum(widths.slice(0, at)), width)) as Three;
}

/** The merged heads, and the scores before their softmax. The first query is at `offset`. */
export function attendMasked(
  [query, key, value]: Three,
  offset: dims.Dim,
  mask: Value | undefined,
  bias: Value | undefined,
  attributes: Attributes,
): [output: Value, scores: Value] {
  const dtype = workingFloat(query.dtype);
  const hidden = attributes.float('mask_filter_value', -10000);
  const visible = mask && visibleKeys(cutOut(mask, query, key, offset), key);
  const padding = visible && select(visible, scalar(dtype, 0), hidden);
  const earlier = isOn(attributes, 'unidirectional') ? earlierKeys(query, key, offset) : undefined;
  // A later key has the lowest finite score, so it counts where a mask or a bias puts the rest as low.
  const canTie = earlier && (bias || (padding && hidden < LOWEST.float32 / 2));
  const masked = canTie ? select(earlier, padding ?? scalar(dtype, 0), LOWEST[dtype]) : padding;
  const { output, stages } = attend(query, key, value, {
    scale: attributes.float('scale', 0) || undefined,
    masks: [
      masked && bias ? add(masked, convert(bias, dtype)) : (masked ?? bias),
      canTie ? undefined : earlier,
    ],
    isPlain: true,
  });
  return [mergeHeads(output), convert(maximum(stages[2], LOWEST[dtype]), query.dtype)];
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

/** A mask of four axes is a square for every position that the model has. */
function cutOut(mask: Value, query: Value, key: Value, offset: dims.Dim): Value {
  if (mask.shape.length !== 4) return mask;
  const [batch, length, keys] = [sizeOf(key, 0), sizeOf(query, 2), sizeOf(key, 2)];
  const side = sizeOf(mask, 3);
  checkShape('a mask of four axes', mask, [batch, 1, side, side]);
  if (dims.less(side, dims.max(keys, dims.add(offset, length)))) {
    throw invalid(`a mask of ${describe(mask)} does not cover ${dims.present(keys)} keys`);
  }
  return reshape(slice(mask, [0, 0, offset, 0], [batch, 1, length, keys]), [batch, length, keys]);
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
