import {
  add,
  broadcast,
  convert,
  dot,
  isFloat,
  multiply,
  reshape,
  type Value,
} from '@tensorport/graph/ir';
import { operator } from './operator.js';
import { matMul, matrix } from './products.js';

export const MatMul = operator(2, ({ inputs: [a, b] }) => matMul(a, b));

export const Gemm = operator([2, 3], ({ inputs: [a, b, c], attributes, opset }) => {
  if (opset < 7) attributes.ignore('broadcast');
  const left = matrix(
    a.shape.length === 1 ? reshape(a, [1, ...a.shape]) : a,
    attributes.flag('transA'),
  );
  const right = matrix(b, attributes.flag('transB'));
  const [alpha, beta] = [attributes.float('alpha', 1), attributes.float('beta', 1)];
  // Fractions of integers are summed before they are rounded.
  const isFractional = !isFloat(a.dtype) && ![alpha, beta].every(Number.isInteger);
  const scaled = (x: Value, factor: number): Value => {
    const exact = isFractional ? convert(x, 'float64') : x;
    return factor === 1 ? exact : multiply(exact, factor);
  };
  const product = scaled(dot(left, right), alpha);
  const sum = c && beta !== 0 ? add(product, broadcast(scaled(c, beta), product.shape)) : product;
  return convert(sum, a.dtype);
});
