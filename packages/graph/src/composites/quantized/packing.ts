// A layer of codes as cpu's kernels take it. All that is written here on weights is computed once.

import type { Kernel, Kernels } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import { add, convert, elementwise, multiply } from '../../ir/elementwise.js';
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
import { iota, scalar, splatOf } from '../../ir/literal.js';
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
  const sums = reduce(convert(given, 'int32'), 'add', axesFrom(0, given.shape.length - 1));
  const shift = splatOf(shifts);
  const operands = [
    packing.weights,
    arranged(add(multiply(sums, -layer.zero), bias)),
    floats((column) => layer.scales[column] ?? 0),
    shift === undefined ? arranged(broadcast(shifts, sums.shape)) : floats(() => shift),
    ...packing.extras,
    ...(table ? [table] : []),
  ];
  const tail = { fill: layer.zero, ...layer.range };
  return onImages(node, layer, (x, windows, result) =>
    callStep(packing.kernel, [x, ...operands], { ...windows, ...tail }, result, 1),
  );
}

/** The channels go round, and the columns are dealt out in four. */
function byChannel(
  weights: Value,
  { groups, range }: CodeLayer,
  { quantizedDepthwise: kernel }: Kernels,
): Packing | undefined {
  const [taps, depth, columns] = weights.shape as [number, number, number];
  const isDepthwise = groups > 1 && depth === 1 && columns === groups;
  if (!kernel || !isDepthwise || !range || taps > MOST_CHANNEL_TAPS) return undefined;
  const quarter = Math.ceil((columns + OVERHANG) / 4);
  const cycle = elementwise('remainder', iota('int64', [4 * quarter], 0), columns);
  return {
    kernel,
    weights: gather(reshape(weights, [taps, columns]), cycle, 1),
    shape: [4, quarter],
    columnAt: (place) => (4 * (place % quarter) + Math.floor(place / quarter)) % columns,
    arranged: (vector) => transpose(reshape(gather(vector, cycle, 0), [quarter, 4]), [1, 0]),
    extras: [],
  };
}

function inPanels(
  given: Value,
  layer: CodeLayer,
  { quantizedConv: kernel }: Kernels,
): Packing | undefined {
  if (!kernel) return undefined;
  const [weights, groups] = withWideGroups(given, layer.groups);
  const [taps, channels, columns] = weights.shape as [number, number, number];
  const [depth, share] = [taps * channels, columns / groups];
  const [steps, panels] = [Math.ceil(depth / STEP_DEPTH), Math.ceil(share / PANEL_WIDTH)];
  const width = panels * PANEL_WIDTH;
  const filled = (x: Value): Value => withZeros(x, -1, 0, width - share);
  const matrices = reshape(weights, [depth, groups, share]);
  const whole = filled(withZeros(matrices, 0, 0, steps * STEP_DEPTH - depth));
  const split = reshape(whole, [steps, STEP_DEPTH, groups, panels, PANEL_WIDTH]);
  return {
    kernel,
    weights: transpose(split, [2, 3, 0, 4, 1]),
    shape: [groups, width],
    columnAt: (place) => Math.floor(place / width) * share + (place % width),
    arranged: (vector) => filled(reshape(vector, [groups, share])),
    extras: [kernel.gainsFromNarrowWeights ? isNarrow(given) : scalar('bool', 0)],
  };
}

/** Joins groups that are narrower than a panel, with zeros between one's channels and another's filters. */
function withWideGroups(weights: Value, groups: number): [weights: Value, groups: number] {
  const [taps, channels, columns] = weights.shape as [number, number, number];
  const share = columns / groups;
  let count = Math.floor(Math.min(PANEL_WIDTH / share, MOST_MERGED_DEPTH / (taps * channels)));
  while (count > 1 && groups % count !== 0) count--;
  if (count <= 1) return [weights, groups];
  const split = reshape(weights, [taps, channels, groups / count, count, share]);
  const blocks = axesFrom(0, count).map((at) =>
    withZeros(narrow(split, 3, at, 1), 3, at, count - 1 - at),
  );
  return [reshape(concat(blocks, 1), [taps, count * channels, columns]), groups / count];
}

function isNarrow(weights: Value): Value {
  const sizes = elementwise('abs', convert(weights, 'int32'));
  return elementwise('lessOrEqual', reduce(sizes, 'maximum', [0, 1, 2]), NARROW_WEIGHT);
}
