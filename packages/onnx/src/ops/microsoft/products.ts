import { invalid } from '../../errors.js';
import { convert, multiply } from '../../ir/elementwise.js';
import { transpose } from '../../ir/layout.js';
import { axesFrom, describe, type Value } from '../../ir/value.js';
import { integerMatMul, perColumn, perRow } from '../integer-product.js';
import { operator } from '../operator.js';
import { matMul } from '../products.js';
import { quantizeDynamically } from '../scales.js';
import { withBias } from './features.js';

export { DequantizeLinear, QuantizeLinear } from '../quantization.js';

export const MatMulIntegerToFloat = operator([4, 7], ({ inputs }) => {
  const [a, b, aScale, bScale, aZero, bZero, bias] = inputs;
  return withBias(realProduct([a, aScale, aZero], [b, bScale, bZero]), bias);
});

export const DynamicQuantizeMatMul = operator([3, 5], ({ inputs: [a, b, scale, zero, bias] }) =>
  withBias(realProduct(quantizeDynamically(a), [b, scale, zero]), bias),
);

type Quantized = readonly [codes: Value, scale: Value, zero: Value | undefined];

function realProduct([a, aScale, aZero]: Quantized, [b, bScale, bZero]: Quantized): Value {
  const real = (x: Value): Value => convert(x, 'float32');
  const scale = multiply(real(perRow(aScale, a)), real(perColumn(bScale, b)));
  return convert(multiply(real(integerMatMul(a, aZero, b, bZero)), scale), aScale.dtype);
}

export const FusedMatMul = operator(2, ({ inputs: [a, b], attributes }) => {
  const product = matMul(
    arranged(a, attributes.flag('transBatchA'), attributes.flag('transA')),
    arranged(b, attributes.flag('transBatchB'), attributes.flag('transB')),
  );
  const alpha = attributes.float('alpha', 1);
  return alpha === 1 ? product : multiply(product, alpha);
});

function arranged(x: Value, hasRowsFirst: boolean, isTransposed: boolean): Value {
  const rank = x.shape.length;
  if (hasRowsFirst && rank < 3) throw invalid(`${describe(x)} has no batch to transpose`);
  if (rank < 2) return x;
  const batch = axesFrom(hasRowsFirst ? 1 : 0, rank - 2);
  const matrix = [hasRowsFirst ? 0 : rank - 2, rank - 1];
  return transpose(x, [...batch, ...(isTransposed ? matrix.reverse() : matrix)]);
}
