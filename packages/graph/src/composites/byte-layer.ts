// A dynamically quantized layer on a CPU whose `denseInt8` widens its codes to 16 bits. The kernel of
// statically quantized layers multiplies bytes there, so the layer takes that, with a tail from this run.

import type { Kernels } from '@tensorport/core';
import { isNumber, same } from '../ir/dim.js';
import { convert, elementwise, multiply } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, reshape } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { reduce } from '../ir/reduce.js';
import { sizeOf, type Value } from '../ir/value.js';
import { activate, INTEGER_DENSE } from './dense.js';
import { inPanels } from './quantized/packing.js';
import { onImages } from './quantized/windows.js';

/** The most that the kernel takes. */
const MOST_DEPTH = 2 ** 16;

const MATRIX = { sizes: [], strides: [], dilations: [], before: [], after: [] };

/** Finds such a layer with a matrix, and one zero point and one scale for all its rows. */
export function matchByteLayer(value: Value, kernels: Kernels): Value | undefined {
  const layer = INTEGER_DENSE.attributesOf(value);
  if (!layer || layer.sliding || layer.isShifted || value.dtype !== 'float32') return undefined;
  const [x, zero, weights, rowScale, scales, bias] = value.operands as [Value, Value, Value, Value, Value, Value?];
  const depth = sizeOf(weights, 0);
  const isTaken =
    kernels.quantizedConv?.gainsFromNarrowWeights &&
    [zero, rowScale].every(({ shape }) => shape.every((size) => size === 1)) &&
    !weights.shape.includes(0) &&
    isNumber(depth) &&
    depth <= MOST_DEPTH &&
    same(sizeOf(x, -1), depth);
  const packing = isTaken && inPanels(reshape(weights, [1, ...weights.shape]), { groups: 1 }, kernels);
  if (!packing) return undefined;
  const arranged = (vector: Value): Value => packing.arranged(broadcast(vector, [sizeOf(weights, 1)]));
  const sums = elementwise('negate', reduce(convert(weights, 'int32'), 'add', [0]));
  const operands = [
    packing.weights,
    multiply(arranged(sums), reshape(zero, [])),
    multiply(arranged(scales), reshape(rowScale, [])),
    arranged(bias ?? scalar('float32', 0)),
    ...packing.extras,
  ];
  const result = onImages(value, MATRIX, (images, windows, type) =>
    callStep(packing.kernel, [images, ...operands], { ...windows, fill: 0 }, type, 1),
  );
  return activate(result, layer.activation);
}
