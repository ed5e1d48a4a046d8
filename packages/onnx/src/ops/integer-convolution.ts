// An exact convolution of 8-bit codes: each window becomes a row of a matrix product.

import type { Kernels } from '@tensorport/core';
import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  conv,
  convert,
  gather,
  iota,
  multiply,
  pad,
  reshape,
  type Sliding,
  scalar,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { correlate, countIn, kernelOf } from './convolve.js';
import { checkShape } from './expectations.js';
import { centered, integerProduct } from './integer-product.js';
import { isPerTensor, perTensor } from './scales.js';
import { channelsLast, placementOf, spaceOf } from './sliding.js';

/** A product of two codes less their zero points is under 2¹⁶, and float32 holds every integer up to 2²⁴. */
const MOST_EXACT_TERMS = 256;

/** Conv of codes less their zero points, in int32. The weights may have one for each filter. */
export function integerConv(
  input: Value,
  inputZero: Value | undefined,
  weights: Value,
  weightZero: Value | undefined,
  attributes: Attributes,
  kernels: Kernels,
): Value {
  const space = spaceOf(input);
  const kernel = kernelOf(weights, space.length, attributes);
  const placement = placementOf(space, kernel, attributes);
  const groups = countIn(attributes, 'group', 1);
  const zero = inputZero ? perTensor(inputZero) : scalar(input.dtype, 0);
  if (zero.dtype !== input.dtype) throw badFile(`it mixes ${input.dtype} and ${zero.dtype}`);
  const filters = transpose(weights, [...axesFrom(2, space.length), 1, 0]);
  const filterZero = perFilter(weightZero ?? scalar(weights.dtype, 0), sizeOf(weights, 0));

  // Groups make poor matrices. A client with this kernel sums the terms themselves, with no transform that rounds.
  const terms = dims.product(weights.shape.slice(1));
  if (groups > 1 && kernels.depthwise && !dims.less(MOST_EXACT_TERMS, terms)) {
    const zeros = broadcast(broadcast(filterZero, [sizeOf(weights, 0)]), weights.shape, [0]);
    const [x, w] = [centered(input, zero), centered(weights, zeros)];
    return convert(correlate(x, w, undefined, groups, placement), 'int32');
  }

  return channelsLast(input, (x) => {
    const padded = pad(x, zero, [0, ...placement.before, 0], [0, ...placement.after, 0]);
    // The primitive checks the sizes and counts the windows. It is never run.
    const { shape } = conv(padded, filters, groups, placement);
    const windows = windowsOf(padded, shape.slice(1, -1), kernel, placement);
    const rows = byGroup(windows, shape.length - 1, groups);
    const columns = reshape(filters, [sizeOf(rows, -1), sizeOf(filters, -1)]);
    if (groups === 1) return integerProduct(rows, zero, columns, filterZero);

    const share = dims.floorDivide(sizeOf(filters, -1), groups);
    const matrices = transpose(reshape(columns, [sizeOf(rows, -1), groups, share]), [1, 0, 2]);
    const zeros = reshape(broadcast(filterZero, shape.slice(-1)), [groups, share]);
    const spreadZeros = broadcast(zeros, rows.shape.with(-1, share), [0, shape.length]);
    const sums = integerProduct(rows, zero, matrices, spreadZeros);
    return reshape(transpose(sums, [...axesFrom(1, shape.length - 1), 0, shape.length]), shape);
  });
}

function perFilter(zero: Value, count: dims.Dim): Value {
  if (isPerTensor(zero)) return perTensor(zero);
  checkShape('the zero point of the weights', zero, [count]);
  return zero;
}

/** From `[N, ...space, C]` to `[N, ...places, ...kernel, C]`. */
function windowsOf(
  x: Value,
  places: readonly dims.Dim[],
  kernel: readonly dims.Dim[],
  { strides, dilations }: Sliding,
): Value {
  const paired = places.reduce<Value>((part, count, axis) => {
    const shape = [count, kernel[axis] as dims.Dim];
    const starts = multiply(iota('int64', shape, 0), strides[axis] as number);
    const offsets = multiply(iota('int64', shape, 1), dilations[axis] as number);
    return gather(part, add(starts, offsets), 1 + 2 * axis);
  }, x);
  const alternate = (first: number): number[] => places.map((_, axis) => first + 2 * axis);
  return transpose(paired, [0, ...alternate(1), ...alternate(2), paired.shape.length - 1]);
}

/** Flattens all after the first `rank` axes. With more than one group, an axis for them comes first. */
function byGroup(windows: Value, rank: number, groups: number): Value {
  const leading = windows.shape.slice(0, rank);
  const area = dims.product(windows.shape.slice(rank, -1));
  const channels = dims.floorDivide(sizeOf(windows, -1), groups);
  const rows = [...leading, dims.multiply(area, channels)];
  if (groups === 1) return reshape(windows, rows);
  const split = reshape(windows, [...leading, area, groups, channels]);
  const grouped = transpose(split, [rank + 1, ...axesFrom(0, rank + 1), rank + 2]);
  return reshape(grouped, [groups, ...rows]);
}
