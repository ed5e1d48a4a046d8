// Products and convolutions from codes to codes, as one node for a client that has a kernel for it.

import type { Kernels } from '@tensorport/core';
import * as dims from '@tensorport/graph/dims';
import {
  ALL_CODES,
  add,
  axesFrom,
  type CodeWindows,
  codeLayer,
  conv,
  convert,
  dequantize,
  fromBytes,
  multiply,
  NO_WINDOWS,
  narrow,
  numbersIn,
  requantized,
  sizeOf,
  toBytes,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { countIn, kernelOf } from './convolve.js';
import { MOST_EXACT_TERMS } from './integer-convolution.js';
import { mappingIn, nearestCodes } from './known-mapping.js';
import { matMul } from './products.js';
import { padSpace, placementOf, spaceOf, toChannelsFirst, toChannelsLast } from './sliding.js';

const MOST_PIECES = 4;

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

/** QLinearMatMul of two activations with known mappings, as products of floats that hold whole numbers. */
export function activationProduct(inputs: LayerInputs, kernels: Kernels): Value | undefined {
  const [a, aScale, aZero, b, bScale, bZero, scale, zero] = inputs;
  const [left, right] = [mappingIn(a.dtype, aScale, aZero), mappingIn(b.dtype, bScale, bZero)];
  const result = mappingIn(zero.dtype, scale, zero);
  if (!kernels.quantizedElements || !left || !right || !result) return undefined;
  if (a.isFixed || b.isFixed || a.shape.length < 2 || b.shape.length < 2) return undefined;
  const depth = sizeOf(a, -1);
  if (!dims.equal(depth, sizeOf(b, -2)) || dims.less(MOST_PIECES * MOST_EXACT_TERMS, depth)) {
    return undefined;
  }
  const x = dequantize(fromBytes(a), { ...left, scale: 1 });
  const y = dequantize(fromBytes(b), { ...right, scale: 1 });
  const factor = Math.fround(Math.fround(left.scale * right.scale) / result.scale);
  return nearestCodes(multiply(wholeProduct(x, y), factor), zero.dtype, zero);
}

/** The exact sums, each rounded once to float32. */
function wholeProduct(x: Value, y: Value): Value {
  const depth = sizeOf(x, -1);
  if (!dims.less(MOST_EXACT_TERMS, depth)) return matMul(x, y);
  const pieces = axesFrom(0, dims.exact(dims.ceilDivide(depth, MOST_EXACT_TERMS))).map((piece) => {
    const start = piece * MOST_EXACT_TERMS;
    const length = dims.min(dims.subtract(depth, start), MOST_EXACT_TERMS);
    const [rows, columns] = [x.shape.length - 1, y.shape.length - 2];
    return convert(
      matMul(narrow(x, rows, start, length), narrow(y, columns, start, length)),
      'int32',
    );
  });
  return convert(
    pieces.reduce((sum, piece) => add(sum, piece)),
    'float32',
  );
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
