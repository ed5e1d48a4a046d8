// What convolution and pooling share: where their windows lie, and the layout that they run in.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import {
  axesFrom,
  type Element,
  pad,
  type Sliding,
  scalar,
  slice,
  spanOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';

/** Where windows lie, with an entry for each spatial axis. */
export interface Placement extends Sliding {
  readonly before: readonly Dim[];
  readonly after: readonly Dim[];
}

/** The sizes after the batch and the channels. */
export function spaceOf(x: Value): Dim[] {
  if (x.shape.length >= 3) return x.shape.slice(2);
  throw invalid(`it needs a batch, channels and spatial axes, but the shape is ${format(x.shape)}`);
}

/** The spatial sizes of a tensor that is read at points, and so must have some. */
export function filledSpaceOf(x: Value): Dim[] {
  const space = spaceOf(x);
  if (!space.some((size) => dims.equal(size, 0))) return space;
  throw invalid(`the shape ${format(x.shape)} has nothing to sample`);
}

/** An attribute with `count` integers of `least` or more. That is also the default, for an empty one too. */
export function listIn(
  attributes: Attributes,
  name: string,
  count: number,
  least: number,
): readonly number[] {
  const list = attributes.ints(name, []);
  if (list.length === 0) return Array(count).fill(least);
  if (list.length === count && list.every((entry) => entry >= least)) return list;
  throw badFile(
    `the attribute "${name}" must hold ${count} integers of ${least} or more, but is ${format(list)}`,
  );
}

/** A window's sizes, which have no default. */
export function kernelShapeIn(
  attributes: Attributes,
  rank: number,
  name = 'kernel_shape',
): readonly number[] {
  if (!attributes.optionalInts(name)?.length) throw badFile(`the attribute "${name}" is missing`);
  return listIn(attributes, name, rank, 1);
}

/** The attribute `pads`, which `auto_pad` overrules. With `mayCrop`, a negative amount takes elements away. */
export function padsIn(attributes: Attributes, rank: number, mayCrop = false): readonly number[] {
  const given = attributes.ints('pads', []);
  if (autoPadOf(attributes) !== 'NOTSET') return Array(2 * rank).fill(0);
  return mayCrop && given.length === 2 * rank ? given : listIn(attributes, 'pads', 2 * rank, 0);
}

/** Reads `strides`, `dilations`, `pads` and `auto_pad`. */
export function placementOf(
  space: readonly Dim[],
  kernel: readonly Dim[],
  attributes: Attributes,
  mayCrop = false,
): Placement {
  const rank = space.length;
  const strides = listIn(attributes, 'strides', rank, 1);
  const dilations = listIn(attributes, 'dilations', rank, 1);
  const pads = padsIn(attributes, rank, mayCrop);
  const mode = autoPadOf(attributes);
  if (mode === 'NOTSET' || mode === 'VALID') {
    return { strides, dilations, before: pads.slice(0, rank), after: pads.slice(rank) };
  }

  const totals = space.map((length, axis) => {
    const stride = strides[axis] as number;
    const span = spanOf(kernel[axis] as Dim, dilations[axis] as number);
    return shortfall(length, dims.ceilDivide(length, stride), stride, span);
  });
  const lesser = totals.map((total) => dims.floorDivide(total, 2));
  const greater = totals.map((total) => dims.ceilDivide(total, 2));
  const [before, after] = mode === 'SAME_UPPER' ? [lesser, greater] : [greater, lesser];
  return { strides, dilations, before, after };
}

export function autoPadOf(attributes: Attributes): string {
  const modes = ['NOTSET', 'VALID', 'SAME_UPPER', 'SAME_LOWER', ''] as const;
  return attributes.choice('auto_pad', modes) || 'NOTSET';
}

/** How much longer an axis must be to hold `count` windows. */
export function shortfall(length: Dim, count: Dim, stride: number, span: Dim): Dim {
  const reach = dims.add(dims.multiply(dims.subtract(count, 1), stride), span);
  return dims.max(dims.subtract(reach, length), 0);
}

export function paddedSpace(space: readonly Dim[], { before, after }: Placement): Dim[] {
  return space.map((length, axis) => dims.sum([before[axis] as Dim, length, after[axis] as Dim]));
}

/** Pads the spatial axes of `[N, ...space, C]`, or crops them by a negative number. */
export function padSpace(x: Value, fill: Element, { before, after }: Placement): Value {
  const ends = [before, after].map((amounts) => [0, ...amounts, 0]);
  const cut = (amount: Dim): number => (dims.isNumber(amount) && amount < 0 ? -amount : 0);
  const [front = [], back = []] = ends.map((amounts) => amounts.map(cut));
  const kept = x.shape.map((size, at) => dims.subtract(size, (front[at] ?? 0) + (back[at] ?? 0)));
  if (kept.some((size, at) => size !== x.shape[at] && dims.less(size, 0))) {
    throw invalid(`the pads ${format([...before, ...after])} remove more than there is`);
  }
  const [first = [], last = []] = ends.map((amounts) => amounts.map((n) => dims.add(n, cut(n))));
  return pad(slice(x, front, kept), scalar(x.dtype, fill), first, last);
}

/**
 * Computes on `[N, ...space, C]`, where XLA's CPU convolution is three times as fast as on ONNX's
 * `[N, C, ...space]`. A pass cancels the transposes between one layer and the next.
 */
export function channelsLast(x: Value, compute: (x: Value) => Value): Value {
  return toChannelsFirst(compute(toChannelsLast(x)));
}

/** From `[N, C, ...space]` to `[N, ...space, C]`. */
export function toChannelsLast(x: Value): Value {
  return transpose(x, [0, ...axesFrom(2, spaceOf(x).length), 1]);
}

/** From `[N, ...space, C]` to `[N, C, ...space]`. */
export function toChannelsFirst(x: Value): Value {
  const rank = spaceOf(x).length;
  return transpose(x, [0, rank + 1, ...axesFrom(1, rank)]);
}
