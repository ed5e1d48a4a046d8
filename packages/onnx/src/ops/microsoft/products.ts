import { invalid } from '@tensorport/graph';
import {
  axesFrom,
  convert,
  describe,
  multiply,
  transpose,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { checkFloats } from '../expectations.js';
import { operator } from '../operator.js';
import { matMul } from '../products.js';
import { QuantizeLinear as standardQuantizer } from '../quantization.js';
import { perTensor, quantizeDynamically } from '../scales.js';
import { realProduct } from './real-product.js';

export { DequantizeLinear } from '../quantization.js';

/** It divides in float32, where the standard's divides in the dtype of the scale. */
export const QuantizeLinear = operator([2, 3], (call) =>
  standardQuantizer.lower({
    ...call,
    label: call.label,
    inputs: call.inputs.with(1, convert(call.inputs[1], 'float32')),
  }),
);

export const MatMulIntegerToFloat = operator([4, 7], ({ inputs }) => {
  const [a, b, aScale, bScale, aZero, bZero, bias] = inputs;
  return realProduct([a, aScale, aZero && perTensor(aZero)], [b, bScale, bZero], bias);
});

export const DynamicQuantizeMatMul = operator([3, 5], ({ inputs: [a, b, scale, zero, bias] }) =>
  realProduct(quantizeDynamically(a), [b, scale, zero], bias),
);

export const FusedMatMul = operator(2, ({ inputs: [a, b], attributes }) => {
  const left = arranged(a, attributes.flag('transBatchA'), attributes.flag('transA'));
  const right = arranged(b, attributes.flag('transBatchB'), attributes.flag('transB'));
  const alpha = attributes.float('alpha', 1);
  if (alpha === 1) return matMul(left, right);
  checkFloats(a, b);
  // Alpha is often what brings a product back into the range of 16 bits.
  return widened(left, (wide) => multiply(matMul(wide, convert(right, wide.dtype)), alpha));
});

/**
 * The former name of FusedMatMul.
 * @alias
 */
export const TransposeMatMul = FusedMatMul;

function arranged(x: Value, hasRowsFirst: boolean, isTransposed: boolean): Value {
  const rank = x.shape.length;
  if (hasRowsFirst && rank < 3) throw invalid(`${describe(x)} has no batch to transpose`);
  if (rank < 2) return x;
  const batch = axesFrom(hasRowsFirst ? 1 : 0, rank - 2);
  const matrix = [hasRowsFirst ? 0 : rank - 2, rank - 1];
  return transpose(x, [...batch, ...(isTransposed ? matrix.reverse() : matrix)]);
}
