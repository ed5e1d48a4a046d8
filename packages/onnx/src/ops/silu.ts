import { elementwise, multiply, type Value } from '@tensorport/graph/ir';

export function silu(x: Value): Value {
  return multiply(x, elementwise('logistic', x));
}
