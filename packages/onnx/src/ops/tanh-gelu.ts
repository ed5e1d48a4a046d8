import { add, elementwise, multiply, type Value } from '@tensorport/graph/ir';

/** The approximation of Gelu by a hyperbolic tangent. (1 + tanh u) / 2 would cancel, and σ(2u) does not. */
export function tanhGelu(x: Value): Value {
  const slope = Math.sqrt(8 / Math.PI);
  const cubic = multiply(x, add(multiply(multiply(x, x), 0.044715 * slope), slope));
  return multiply(x, elementwise('logistic', cubic));
}
