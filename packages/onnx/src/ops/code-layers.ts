// Products and convolutions from codes to codes, as one node for a client that has a kernel for it.

import type { Kernels } from '@tensorport/core';
import * as dims from '@tensorport/graph/dims';
import {
  ALL_CODES,
  axesFrom,
  type CodeWindows,
  codeLayer,
  conv,
  fromBytes,
  NO_WINDOWS,
  numbersIn,
  requantized,
  sizeOf,
  toBytes,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { countIn, kernelOf } from './convolve.js';
import { mappingIn } from './known-mapping.js';
import { padSpace, placementOf, spaceOf, toChannelsFirst, toChannelsLast } from './sliding.js';

/** As QLinearConv has them. */
export type LayerInputs = readonly [
  x: Value,
  xScale: Value,
  xZero: Value,
  weights: Value,
  weightScale: Value,
  weightZero: Value,
  scale: Value,
  zero: Value,
  ...bias: (Value | undefined)[],
];

/** QLinearConv, if all but its input is known. */
export function codeConv(
  inputs: LayerInputs,
  attributes: Attributes,
  kernels: Kernels,
): Value | undefined {
  const [input, , , weights] = inputs;
  if (!kernels.quantizedConv || !weights.isFixed) return undefined;
  const space = spaceOf(input);
  const sizes = kernelOf(weights, space.length, attributes) as number[];
  const placement = placementOf(space, sizes, attributes);
  const groups = countIn(attributes, 'group', 1);
  const [x, filters] = [
    toChannelsLast(input),
    transpose(weights, [...axesFrom(2, space.length), 1, 0]),
  ];
  // The primitive checks the sizes and counts the windows. It is never run.
  const { shape } = conv(padSpace(x, 0, placement), filters, groups, placement);
  const codes = layerOf(inputs, [x, filters], { ...placement, sizes, groups }, shape);
  return codes && toChannelsFirst(codes);
}

/** The same for a product with a matrix. */
export function codeProduct(inputs: LayerInputs, kernels: Kernels): Value | undefined {
  const [x, , , weights] = inputs;
  const isMatrix = weights.isFixed && weights.shape.length === 2 && x.shape.length > 0;
  if (!kernels.quantizedConv || !isMatrix) return undefined;
  if (!dims.equal(sizeOf(x, -1), sizeOf(weights, 0))) return undefined;
  const shape = x.shape.with(-1, sizeOf(weights, 1));
  return layerOf(inputs, [x, weights], { ...NO_WINDOWS, groups: 1 }, shape);
}

function layerOf(
  [, xScale, xZero, , weightScale, weightZero, scale, zero, bias]: LayerInputs,
  [x, filters]: readonly [Value, Value],
  windows: CodeWindows & { readonly groups: number },
  shape: readonly dims.Dim[],
): Value | undefined {
  const columns = sizeOf(filters, -1) as number;
  const isRow = ({ shape: [length = 1, ...rest] }: Value): boolean =>
    rest.length === 0 && (length === 1 || length === columns);
  const [from, to] = [mappingIn(x.dtype, xScale, xZero), mappingIn(zero.dtype, scale, zero)];
  const fits =
    [weightScale, weightZero, bias].every((each) => !each || isRow(each)) &&
    weightScale.dtype === 'float32' &&
    weightZero.dtype === filters.dtype &&
    (bias?.dtype ?? 'int32') === 'int32';
  if (!from || !to || !fits) return undefined;
  const [weightZeros, own] = [weightZero, weightScale].map((parameter) => {
    const numbers = numbersIn(parameter);
    return numbers && axesFrom(0, columns).map((at) => numbers[at % numbers.length] as number);
  });
  if (!weightZeros || !own) return undefined;
  const scales = own.map((each) => Math.fround(from.scale * each));
  const layer = { ...windows, zero: from.zero, weightZeros, scales };
  const real = codeLayer([fromBytes(x), filters, bias], layer, shape);
  return real && toBytes(requantized(real, to.scale, { zero: to.zero, ...ALL_CODES }), zero.dtype);
}
