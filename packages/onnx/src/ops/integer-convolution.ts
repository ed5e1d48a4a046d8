// An exact convolution of 8-bit codes: each window becomes a row of a matrix product.

import type { Kernels } from '@tensorport/core';
import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  concat,
  conv,
  convert,
  integerConvolution,
  integerDense,
  narrow,
  pad,
  reshape,
  type Sliding,
  scalar,
  sizeOf,
  transpose,
  type Value,
  window,
  windowsOf,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { correlate, countIn, kernelOf } from './convolve.js';
import { checkShape } from './expectations.js';
import { type Contraction, centered, integerProduct, ROWS } from './integer-product.js';
import { isPerTensor, perTensor } from './scales.js';
import { channelsLast, placementOf, spaceOf } from './sliding.js';

/** A product of two codes less their zero points is under 2¹⁶, and float32 holds every integer up to 2²⁴. */
export const MOST_EXACT_TERMS = 256;

/** Up to so many deep groups are each a layer, which reads its windows in place. Others have theirs spelled out. */
const MOST_SEPARATE_GROUPS = 32;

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
  const isDeep = dims.less(MOST_EXACT_TERMS, dims.product(weights.shape.slice(1)));
  if (groups > 1 && kernels.depthwise && !isDeep) {
    const zeros = broadcast(broadcast(filterZero, [sizeOf(weights, 0)]), weights.shape, [0]);
    const [x, w] = [centered(input, zero), centered(weights, zeros)];
    return convert(correlate(x, w, undefined, groups, placement), 'int32');
  }

  return channelsLast(input, (x) => {
    const padded = pad(x, zero, [0, ...placement.before, 0], [0, ...placement.after, 0]);
    // The primitive checks the sizes and counts the windows. It is never run.
    const { shape } = conv(padded, filters, groups, placement);
    if (groups === 1)
      return integerProduct(padded, zero, filters, filterZero, sliding(padded, filters, placement));

    const share = dims.floorDivide(sizeOf(filters, -1), groups);
    if (isDeep && filters.isFixed && groups <= MOST_SEPARATE_GROUPS) {
      const zeros = broadcast(filterZero, shape.slice(-1));
      const parts = axesFrom(0, groups).map((group) => {
        const own = (all: Value): Value => groupOf(all, group, groups);
        const [codes, w] = [own(padded), own(filters)];
        return integerProduct(codes, zero, w, own(zeros), sliding(codes, w, placement));
      });
      return concat(parts, shape.length - 1);
    }

    const rows = byGroup(windowsOf(padded, kernel, placement), shape.length - 1, groups);
    const matrices = transpose(reshape(filters, [sizeOf(rows, -1), groups, share]), [1, 0, 2]);
    const zeros = reshape(broadcast(filterZero, shape.slice(-1)), [groups, share]);
    const spreadZeros = broadcast(zeros, rows.shape.with(-1, share), [0, shape.length]);
    const sums = integerProduct(rows, zero, matrices, spreadZeros);
    return reshape(transpose(sums, [...axesFrom(1, shape.length - 1), 0, shape.length]), shape);
  });
}

/** The sums over each window of `x`. With fixed filters, a kernel reads the windows in place. */
function sliding(x: Value, filters: Value, { strides, dilations }: Sliding): Contraction {
  const kernel = filters.shape.slice(0, -2);
  const isLayer = filters.isFixed && !x.isFixed;
  const whole = (spatial: readonly number[]): number[] => [1, ...spatial, 1];
  return {
    multiply: (a, zero, b) =>
      (isLayer ? integerDense : integerConvolution)(a, zero, b, { strides, dilations }),
    total: (a) =>
      window(ROWS.total(a), 'add', whole(kernel.map(dims.exact)), {
        strides: whole(strides),
        dilations: whole(dilations),
      }),
  };
}

function perFilter(zero: Value, count: dims.Dim): Value {
  if (isPerTensor(zero)) return perTensor(zero);
  checkShape('the zero point of the weights', zero, [count]);
  return zero;
}

/** One group's share of the last axis. */
function groupOf(x: Value, group: number, groups: number): Value {
  const length = dims.floorDivide(sizeOf(x, -1), groups);
  return narrow(x, x.shape.length - 1, dims.multiply(length, group), length);
}

/** Flattens all after the first `rank` axes, and puts an axis for the groups first. */
function byGroup(windows: Value, rank: number, groups: number): Value {
  const leading = windows.shape.slice(0, rank);
  const area = dims.product(windows.shape.slice(rank, -1));
  const channels = dims.floorDivide(sizeOf(windows, -1), groups);
  const rows = [...leading, dims.multiply(area, channels)];
  const split = reshape(windows, [...leading, area, groups, channels]);
  const grouped = transpose(split, [rank + 1, ...axesFrom(0, rank + 1), rank + 2]);
  return reshape(grouped, [groups, ...rows]);
}
