import { broadcast, convert, multiply, type Value } from '@tensorport/graph/ir';
import { integerMatMul } from '../integer-product.js';
import { isPerTensor, perTensor } from '../scales.js';
import { withBias } from './features.js';

type Quantized = readonly [codes: Value, scale: Value, zero: Value | undefined];

/**
 * Both scales broadcast against the product. The optimizer takes them from a Mul in either order, so a
 * vector goes with the columns whichever operand it is given for.
 */
export function realProduct(
  [a, aScale, aZero]: Quantized,
  [b, bScale, bZero]: Quantized,
  bias: Value | undefined,
): Value {
  const real = (x: Value): Value => convert(x, 'float32');
  const factor = (scale: Value): Value => real(isPerTensor(scale) ? perTensor(scale) : scale);
  const sums = real(integerMatMul(a, aZero, b, bZero));
  const product = multiply(sums, broadcast(multiply(factor(aScale), factor(bScale)), sums.shape));
  return convert(withBias(product, bias && real(bias)), aScale.dtype);
}
