// Products of integer matrices.

import { badFile } from '@tensorport/graph';
import {
  add,
  bitcast,
  broadcast,
  convert,
  elementwise,
  multiply,
  scalar,
  type Value,
} from '@tensorport/graph/ir';
import { codeProduct } from '../../code-layers.js';
import { integerMatMul, integerProduct, perColumn } from '../../integer-product.js';
import { operator } from '../../operator.js';
import { matMul, matrix } from '../../products.js';
import { perTensor, requantize } from '../../scales.js';
import { mappingOf } from './codes.js';

export const QGemm = operator([6, 9], ({ inputs, attributes, kernels }) => {
  const [a, aScale, aZero, b, bScale, bZero, bias, scale, zero] = inputs;
  const [left, right] = [
    matrix(a, attributes.flag('transA')),
    matrix(b, attributes.flag('transB')),
  ];
  const rows = multiply(mappingOf(a, aScale, aZero).scale, attributes.float('alpha', 1));
  const whole =
    scale &&
    zero &&
    codeProduct([left, rows, aZero, right, bScale, bZero, scale, zero, bias], kernels);
  if (whole) return whole;
  const product = integerMatMul(left, perTensor(aZero), right, bZero);
  const sums = bias ? add(product, broadcast(bias, product.shape)) : product;
  const columns = perColumn(bScale, right);
  if (scale && zero) return requantize(sums, rows, columns, scale, zero);
  if (scale || zero) throw badFile('it has only one of y_scale and y_zero_point');
  return multiply(convert(sums, 'float32'), broadcast(multiply(rows, columns), sums.shape));
});

/** Four products of bytes. Their sum wraps as the product of the whole numbers does. */
export const MatMulInteger16 = operator(2, ({ inputs: [a, b] }) => {
  const sums = matMul(a, b, (left, right) => {
    const terms = bytesOf(left).flatMap((x, row) =>
      bytesOf(right).map((y, column) => {
        const product = integerProduct(x, scalar(x.dtype, 0), y, scalar(y.dtype, 0));
        return multiply(product, 256 ** (row + column));
      }),
    );
    return terms.reduce((sum, term) => add(sum, term));
  });
  return a.dtype === 'uint16' && b.dtype === 'uint16' ? bitcast(sums, 'uint32') : sums;
});

function bytesOf(x: Value): [low: Value, high: Value] {
  if (x.dtype !== 'int16' && x.dtype !== 'uint16') throw badFile(`it cannot take ${x.dtype}`);
  const bits = bitcast(x, 'uint16');
  const high = convert(elementwise('shiftRight', bits, 8), 'uint8');
  const low = convert(elementwise('and', bits, 255), 'uint8');
  return [low, x.dtype === 'int16' ? bitcast(high, 'int8') : high];
}
