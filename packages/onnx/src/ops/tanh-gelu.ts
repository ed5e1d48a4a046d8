import { add, elementwise, multiply } from '../ir/elementwise.js';
import type { Value } from '../ir/value.js';

/** The approximation of Gelu by a hyperbolic tangent. */
export function tanhGelu(x: Value): Value {
  const cubic = add(x, multiply(multiply(multiply(x, x), x), 0.044715));
  const bent = elementwise('tanh', multiply(cubic, Math.sqrt(2 / Math.PI)));
  return multiply(multiply(x, 0.5), add(bent, 1));
}
