// A layer of codes as cpu's kernels take it. All that is written here on weights is computed once.

import type { Kernel, Kernels } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import { add, convert, elementwise, multiply, subtract } from '../../ir/elementwise.js';
import { callStep } from '../../ir/kernel.js';
import {
  broadcast,
  concat,
  gather,
  narrow,
  reshape,
  transpose,
  withZeros,
} from '../../ir/layout.js';
import { iota, listed, scalar, splatOf } from '../../ir/literal.js';
import { reduce } from '../../ir/reduce.js';
import { axesFrom, make, type Value } from '../../ir/value.js';
import type { CodeRange } from './codes.js';
import { type CodeWindows, MOST_CHANNEL_TAPS, onImages } from './windows.js';

const PANEL_WIDTH = 16;
const STEP_DEPTH = 4;
/** How far a depthwise kernel reads past the last channel. */
const OVERHANG = 68;
/** Up to this, a pair of products fits 16 bits. */
const NARROW_WEIGHT = 64;
/** Groups are merged only while their windows stay so shallow. */
const MOST_MERGED_DEPTH = 4096;

/** With no axes of space, it is a `dot` with a matrix. */
export interface CodeLayer extends CodeWindows {
  readonly groups: number;
  /** That of the input, which is also its padding. */
  readonly zero: number;
  /** An int8 for each column. Default: 0. */
  readonly weightZeros?: readonly number[] | undefined;
  /** A float32 for each column. */
  readonly scales: readonly number[];
  /** Present if it gives codes, and not float32. */
  readonly range?: CodeRange;
}

/** The bias is int32 and the shifts are float32: a scalar, or one for each column. */
export type CodeLayerOperands = [
  x: Value,
  weights: Value,
  bias: Value,
  shifts: Value,
  table?: Value,
];

/** How a kernel takes its weights, and an array with an element for each column. */
interface Packing {
  readonly kernel: Kernel;
  readonly weights: Value;
  readonly shape: readonly number[];
  /** For each place of that shape. Nothing reads a place that is beyond the columns. */
  readonly columnAt: (place: number) => number;
  readonly arranged: (vector: Value) => Value;
  readonly extras: readonly Value[];
  readonly attributes: { readonly asymmetric?: boolean };
}

export function callLayer(node: Value, layer: CodeLayer, kernels: Kernels): Value | undefined {
  const [, given, bias, shifts, table] = node.operands as CodeLayerOperands;
  const taps = layer.sizes.reduce((count, size) => count * size, 1);
  const weights = reshape(given, [taps, ...given.shape.slice(-2)]);
  const packing = byChannel(weights, layer, kernels) ?? inPanels(weights, layer, kernels);
  if (!packing) return undefined;
  const { shape, columnAt, arranged } = packing;
  const floats = (at: (column: number) => number): Value => {
    const array = new Float32Array((shape[0] as number) * (shape[1] as number));
    for (let place = 0; place < array.length; place++) array[place] = at(columnAt(place));
    const weight = { dtype: 'float32', shape, bytes: bytesOf(array) } as const;
    return make({ kind: 'weight', weight }, [], 'float32', shape);
  };
  const totals = reduce(convert(given, 'int32'), 'add', axesFrom(0, given.shape.length - 1));
  const depth = taps * (given.shape.at(-2) as number);
  const excess = layer.weightZeros?.map((zero) => zero * depth);
  const sums = excess ? subtract(totals, wholeNumbers(excess)) : totals;
  const shift = splatOf(shifts);
  const operands = [
    packing.weights,
    arranged(add(multiply(sums, -layer.zero), bias)),
    floats((column) => layer.scales[column] ?? 0),
    shift === undefined ? arranged(broadcast(shifts, sums.shape)) : floats(() => shift),
    ...packing.extras,
    ...(table ? [table] : []),
  ];
  const tail = { fill: layer.zero, ...layer.range, ...packing.attributes };
  return onImages(node, layer, (x, windows, result) =>
    callStep(packing.kernel, [x, ...operands], { ...windows, ...tail }, result, 1),
  );
}

/** A vector of int32. */
export function wholeNumbers(numbers: readonly number[]): Value {
  return convert(listed('int64', [numbers.length], numbers), 'int32');
}

/** The channels go round, and the columns are dealt out in four. */
function byChannel(
  weights: Value,
  { groups, range, weightZeros }: CodeLayer,
  { quantizedDepthwise: kernel }: Kernels,
): Packing | undefined {
  const [taps, depth, columns] = weights.shape as [number, number, number];
  const isDepthwise = groups > 1 && depth === 1 && columns === groups;
  if (!kernel || !isDepthwise || !range || taps > MOST_CHANNEL_TAPS) return undefined;
  const quarter = Math.ceil((columns + OVERHANG) / 4);
  const cycle = elementwise('remainder', iota('int64', [4 * quarter], 0), columns);
  const own = reshape(weights, [1, taps, columns]);
  const terms = negated(weightZeros).map((term) =>
    broadcast(convert(wholeNumbers(term), 'int8'), own.shape),
  );
  return {
    kernel,
    weights: gather(concat([own, ...terms], 0), cycle, 2),
    shape: [4, quarter],
    columnAt: (place) => (4 * (place % quarter) + Math.floor(place / quarter)) % columns,
    arranged: (vector) => transpose(reshape(gather(vector, cycle, 0), [quarter, 4]), [1, 0]),
    extras: [],
    attributes: {},
  };
}

/** Lists of int8 that add up to the negatives of the zero points. */
function negated(zeros: readonly number[] | undefined): number[][] {
  if (!zeros) return [];
  const most = zeros.map((zero) => Math.min(-zero, 127));
  return zeros.includes(-128) ? [most, zeros.map((zero) => Number(zero === -128))] : [most];
}

function inPanels(
  given: Value,
  layer: CodeLayer,
  { quantizedConv: kernel }: Kernels,
): Packing | undefined {
  if (!kernel) return undefined;
  const zeros = layer.weightZeros && wholeNumbers(layer.weightZeros);
  const [weights, groups] = withWideGroups(given, layer.groups, zeros);
  const [taps, channels, columns] = weights.shape as [number, number, number];
  const [depth, share] = [taps * channels, columns / groups];
  const [steps, panels] = [Math.ceil(depth / STEP_DEPTH), Math.ceil(share / PANEL_WIDTH)];
  const width = panels * PANEL_WIDTH;
  const filled = (x: Value): Value => withZeros(x, -1, 0, width - share);
  const matrices = reshape(weights, [depth, groups, share]);
  const whole = filled(withZeros(matrices, 0, 0, steps * STEP_DEPTH - depth));
  const split = reshape(whole, [steps, STEP_DEPTH, groups, panels, PANEL_WIDTH]);
  const arranged = (vector: Value): Value => filled(reshape(vector, [groups, share]));
  const isPaired = kernel.gainsFromNarrowWeights ? isNarrow(weights) : scalar('bool', 0);
  return {
    kernel,
    weights: transpose(split, [2, 3, 0, 4, 1]),
    shape: [groups, width],
    columnAt: (place) => Math.floor(place / width) * share + (place % width),
    arranged,
    extras: zeros ? [isPaired, arranged(zeros)] : [isPaired],
    attributes: { asymmetric: !!zeros },
  };
}

/** Joins groups that are narrower than a panel, with zero points between one's channels and another's filters. */
function withWideGroups(
  weights: Value,
  groups: number,
  zeros: Value | undefined,
): [weights: Value, groups: number] {
  const [taps, channels, columns] = weights.shape as [number, number, number];
  const share = columns / groups;
  let count = Math.floor(Math.min(PANEL_WIDTH / share, MOST_MERGED_DEPTH / (taps * channels)));
  while (count > 1 && groups % count !== 0) count--;
  if (count <= 1) return [weights, groups];
  const centered = zeros ? subtract(convert(weights, 'int32'), zeros) : weights;
  const split = reshape(centered, [taps, channels, groups / count, count, share]);
  const blocks = axesFrom(0, count).map((at) =>
    withZeros(narrow(split, 3, at, 1), 3, at, count - 1 - at),
  );
  const joined = reshape(concat(blocks, 1), [taps, count * channels, columns]);
  return [zeros ? convert(add(joined, zeros), 'int8') : joined, groups / count];
}

function isNarrow(weights: Value): Value {
  const wide = convert(weights, 'int32');
  const greatest = reduce(multiply(wide, wide), 'maximum', [0, 1, 2]);
  return elementwise('lessOrEqual', greatest, NARROW_WEIGHT ** 2);
}
