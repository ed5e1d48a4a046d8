import { invalid } from '@tensorport/graph';
import {
  broadcast,
  broadcastShapes,
  describe,
  dot,
  reshape,
  transpose,
  type Value,
} from '@tensorport/graph/ir';

/** NumPy's `matmul`: a vector counts as a matrix, and the axes before the last two broadcast. */
export function matMul(a: Value, b: Value, multiply = dot): Value {
  if (a.shape.length === 0 || b.shape.length === 0) throw invalid('an operand is a scalar');
  if (b.shape.length === 1) {
    const product = matMul(a, reshape(b, [...b.shape, 1]), multiply);
    return reshape(product, product.shape.slice(0, -1));
  }
  if (b.shape.length === 2) return multiply(a, b);
  if (a.shape.length === 1) {
    const product = matMul(reshape(a, [1, ...a.shape]), b, multiply);
    return reshape(product, product.shape.toSpliced(-2, 1));
  }
  const batch = broadcastShapes([a.shape.slice(0, -2), b.shape.slice(0, -2)]);
  const batched = (x: Value): Value => broadcast(x, [...batch, ...x.shape.slice(-2)]);
  return multiply(batched(a), batched(b));
}

/** An operand of Gemm. */
export function matrix(x: Value, isTransposed: boolean): Value {
  if (x.shape.length !== 2) throw invalid(`it needs a matrix where it has ${describe(x)}`);
  return isTransposed ? transpose(x, [1, 0]) : x;
}
