// A product or a convolution of codes with fixed int8, and what follows it.

import * as dims from '../../ir/dim.js';
import { add, convert, divide, multiply, subtract } from '../../ir/elementwise.js';
import { listed, scalar } from '../../ir/literal.js';
import { dot } from '../../ir/reduce.js';
import { operand, type Value } from '../../ir/value.js';
import { conv } from '../../ir/window.js';
import { Composite } from '../composite.js';
import { type CodeRange, rounded } from './codes.js';
import { type CodeLayer, type CodeLayerOperands, callLayer, wholeNumbers } from './packing.js';
import { type CodeWindows, fitsKernels, surrounded } from './windows.js';

/** No sum of so many products overflows. */
const MOST_DEPTH = 2 ** 15;

/** `(product + bias) * scales + shifts`, perhaps rounded to codes and sent through a table. */
export const CODE_LAYER = new Composite<CodeLayer>({
  expand(node, layer) {
    const [codes, weights, bias, shifts, table] = node.operands as CodeLayerOperands;
    const x = subtract(convert(codes, 'int32'), layer.zero);
    const zeros = layer.weightZeros ? wholeNumbers(layer.weightZeros) : 0;
    const w = subtract(convert(weights, 'int32'), zeros);
    const sums =
      layer.sizes.length > 0 ? conv(surrounded(x, 0, layer), w, layer.groups, layer) : dot(x, w);
    const scales = listed('float32', [layer.scales.length], layer.scales);
    const real = add(multiply(convert(add(sums, bias), 'float32'), scales), shifts);
    return layer.range ? rounded(real, layer.range, table) : real;
  },
  call: (node, layer, { kernels }) => callLayer(node, layer, kernels),
});

/** The windows of a `dot`. */
export const NO_WINDOWS: CodeWindows = {
  sizes: [],
  strides: [],
  dilations: [],
  before: [],
  after: [],
};

/**
 * A layer that gives float32 of this shape, if a kernel can compute it. The sizes must fit each other. The
 * weights may be uint8, and then so are their zero points.
 */
export function codeLayer(
  [x, given, bias = scalar('int32', 0)]: readonly [Value, Value, (Value | undefined)?],
  layer: CodeLayer,
  shape: readonly dims.Dim[],
): Value | undefined {
  const lift = given.dtype === 'uint8' ? 128 : 0;
  const zeros = layer.scales.map((_, at) => (layer.weightZeros?.[at] ?? 0) - lift);
  const fits =
    !x.isFixed &&
    given.isFixed &&
    bias.isFixed &&
    (given.dtype === 'int8' || given.dtype === 'uint8') &&
    !given.shape.includes(0) &&
    depthOf(given) <= MOST_DEPTH &&
    zeros.every((zero) => zero >= -128 && zero < 128) &&
    layer.scales.every(Number.isFinite) &&
    fitsKernels(x, layer);
  if (!fits) return undefined;
  const weights = lift ? convert(subtract(convert(given, 'int32'), lift), 'int8') : given;
  const weightZeros = zeros.some((zero) => zero !== 0) ? zeros : undefined;
  const operands = [x, weights, bias, scalar('float32', 0)];
  return CODE_LAYER.make({ ...layer, weightZeros }, operands, { dtype: 'float32', shape });
}

/** How many products each sum has. */
export function depthOf(weights: Value): number {
  return dims.product(weights.shape.slice(0, -1)) as number;
}

/** The codes of what a layer gives in float32. */
export function requantized(node: Value, scale: number, range: CodeRange): Value {
  const layer = CODE_LAYER.attributesOf(node) as CodeLayer;
  const scales = layer.scales.map((each) => Math.fround(each / scale));
  const operands = node.operands.with(3, divide(operand(node, 3), scale));
  return CODE_LAYER.make({ ...layer, scales, range }, operands, {
    dtype: 'uint8',
    shape: node.shape,
  });
}
