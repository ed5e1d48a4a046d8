import { badFile } from '@tensorport/graph';
import { add, convert, divide, isFloat, type Value } from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { fromBlocks } from './block-codes.js';
import { activationProduct, codeConv, codeProduct } from './code-layers.js';
import { integerConv } from './integer-convolution.js';
import { integerMatMul, perColumn, perRow } from './integer-product.js';
import { dequantizeKnown, quantizeKnown } from './known-mapping.js';
import { operator } from './operator.js';
import {
  fromCodes,
  perTensor,
  quantizeDynamically,
  requantize,
  spread,
  toCodes,
} from './scales.js';

function spreading(x: Value, attributes: Attributes): (parameter: Value) => Value {
  const [axis, blockSize] = [attributes.int('axis', 1), attributes.int('block_size', 0)];
  if (blockSize < 0) throw badFile(`the size of a block must be positive, but is ${blockSize}`);
  return (parameter) => spread(parameter, x, axis, blockSize);
}

export const QuantizeLinear = operator([2, 3], ({ inputs: [x, scale, zero], attributes }) => {
  const each = spreading(x, attributes);
  const dtype = dtypeIn(attributes, 'output_dtype') ?? zero?.dtype ?? 'uint8';
  if (zero && zero.dtype !== dtype) throw badFile(`it mixes ${dtype} and ${zero.dtype}`);
  const precision = dtypeIn(attributes, 'precision') ?? realOf(scale);
  if (!isFloat(precision)) throw badFile(`it cannot divide in ${precision}`);
  const saturates = attributes.flag('saturate', true);
  const known = precision === 'float32' && quantizeKnown(x, dtype, scale, zero);
  if (known) return known;
  const steps = divide(convert(x, precision), convert(each(scale), precision));
  return toCodes(convert(steps, 'float32'), dtype, zero && each(zero), saturates);
});

export const DequantizeLinear = operator([2, 3], ({ inputs: [x, scale, zero], attributes }) => {
  if (zero && zero.dtype !== x.dtype) throw badFile(`it mixes ${x.dtype} and ${zero.dtype}`);
  const each = spreading(x, attributes);
  const dtype = dtypeIn(attributes, 'output_dtype') ?? realOf(scale);
  const known = dequantizeKnown(x, scale, zero);
  if (known) return convert(known, dtype);
  const real = fromCodes(x, each(scale), zero && each(zero));
  const [axis, blockSize] = [attributes.int('axis', 1), attributes.int('block_size', 0)];
  return convert(fromBlocks([x, scale, zero], axis, blockSize) ?? real, dtype);
});

/** Here 0 says that the node names no dtype. */
function dtypeIn(attributes: Attributes, name: string): Value['dtype'] | undefined {
  return attributes.int(name, 0) === 0 ? undefined : attributes.dtype(name);
}

/** The dtype of the real numbers that go with a scale. */
function realOf({ dtype }: Value): Value['dtype'] {
  return dtype === 'float16' || dtype === 'bfloat16' ? dtype : 'float32';
}

export const DynamicQuantizeLinear = operator(1, ({ inputs: [x] }) => quantizeDynamically(x));

export const MatMulInteger = operator([2, 4], ({ inputs: [a, b, aZero, bZero] }) =>
  integerMatMul(a, aZero, b, bZero),
);

export const ConvInteger = operator(
  [2, 4],
  ({ inputs: [x, weights, xZero, zero], attributes, kernels }) =>
    integerConv(x, xZero, weights, zero, attributes, kernels),
);

export const QLinearMatMul = operator(8, ({ inputs, kernels }) => {
  const whole = codeProduct(inputs, kernels) ?? activationProduct(inputs, kernels);
  if (whole) return whole;
  const [a, aScale, aZero, b, bScale, bZero, scale, zero] = inputs;
  const sums = integerMatMul(a, aZero, b, bZero);
  return requantize(sums, perRow(aScale, a), perColumn(bScale, b), scale, zero);
});

export const QLinearConv = operator([8, 9], ({ inputs, attributes, kernels }) => {
  const whole = codeConv(inputs, attributes, kernels);
  if (whole) return whole;
  const [x, xScale, xZero, weights, weightScale, weightZero, scale, zero, bias] = inputs;
  const products = integerConv(x, xZero, weights, weightZero, attributes, kernels);
  const sums = bias ? add(products, spread(bias, products, 1)) : products;
  // The scales stay a vector, so that their arithmetic is done once for each filter.
  return requantize(sums, perTensor(xScale), weightScale, scale, zero, (x) => spread(x, sums, 1));
});
