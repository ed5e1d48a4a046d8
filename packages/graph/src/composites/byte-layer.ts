// A dynamically quantized layer on a CPU whose `denseInt8` widens its codes to 16 bits. The kernel of
// statically quantized layers multiplies bytes there, so the layer takes that, with a tail from this run.

import type { DenseKernel, Kernels } from '@tensorport/core';
import { product, same } from '../ir/dim.js';
import { convert, elementwise, maximum, multiply, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { reshape } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { reduce } from '../ir/reduce.js';
import { operand, sizeOf, type Value } from '../ir/value.js';
import { type Activation, INTEGER_DENSE, packed, perColumn } from './dense.js';
import { onImages } from './quantized/windows.js';

type Scaling = [scale: Value, scales: Value, bias?: Value];

const LAYOUT = { weightDType: 'int8', panelWidth: 16, depthPerStep: 4 } as DenseKernel;
const MOST_DEPTH = 2 ** 16;
/** Up to this, a pair of products fits 16 bits. */
const NARROW_WEIGHT = 64;

const AS_STEPS: Readonly<Partial<Record<Activation, (x: Value) => Value>>> = {
  none: (x) => x,
  relu: (x) => maximum(x, 0),
  gelu: (x) => elementwise('gelu', x),
};

/** The steps of such a layer, if it has one zero point and one scale for all its rows. */
export function callByteLayer(value: Value, { quantizedConv: kernel }: Kernels): Value | undefined {
  const layer = kernel?.gainsFromNarrowWeights && INTEGER_DENSE.attributesOf(value);
  if (!layer || value.dtype !== 'float32') return undefined;
  const [x, zero, filters] = value.operands as [Value, Value, Value];
  const weightZeros = layer.isShifted && operand(value, 4);
  const [scale, scales, bias] = value.operands.slice(weightZeros ? 5 : 3) as Scaling;
  const sizes = filters.shape.slice(0, -2) as number[];
  const [depth, columns] = [product(filters.shape.slice(0, -1)), sizeOf(filters, -1)] as [
    number,
    number,
  ];
  const activate = AS_STEPS[layer.activation];
  const isUniform = [zero, scale].every(({ shape }) => shape.every((size) => size === 1));
  const fits =
    depth * columns > 0 &&
    depth <= MOST_DEPTH &&
    sizes.length <= 2 &&
    same(sizeOf(x, -1), sizeOf(filters, -2));
  if (!activate || !isUniform || !fits) return undefined;

  const asOneGroup = (part: Value): Value => reshape(part, [1, ...part.shape]);
  const inPanels = (vector: Value): Value => asOneGroup(perColumn(vector, columns, LAYOUT));
  const weights = reshape(filters, [depth, columns]);
  const wide = convert(weights, 'int32');
  const deficits = subtract(
    weightZeros ? multiply(weightZeros, depth) : 0,
    reduce(wide, 'add', [0]),
  );
  const operands = [
    asOneGroup(packed(weights, LAYOUT)),
    multiply(inPanels(deficits), reshape(zero, [])),
    multiply(inPanels(scales), reshape(scale, [])),
    inPanels(bias ?? scalar('float32', 0)),
    elementwise('lessOrEqual', reduce(elementwise('abs', wide), 'maximum', [0, 1]), NARROW_WEIGHT),
    ...(weightZeros ? [inPanels(weightZeros)] : []),
  ];
  const none = sizes.map(() => 0);
  const windows = {
    sizes,
    strides: [],
    dilations: [],
    ...layer.sliding,
    before: none,
    after: none,
  };
  const tail = { fill: 0, asymmetric: !!weightZeros };
  return activate(
    onImages(value, windows, (images, attributes, type) =>
      callStep(kernel, [images, ...operands], { ...attributes, ...tail }, type, 1),
    ),
  );
}
