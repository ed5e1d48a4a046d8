// The error function and Gelu in plain primitives.

import {
  add,
  divide,
  elementwise,
  exp,
  less,
  multiply,
  type Operand,
  select,
  subtract,
} from './elementwise.js';
import type { Value } from './value.js';

/**
 * A runtime's own stops short of 1, which a product with `1 + erf(x)` magnifies without bound. On tiny
 * numbers its steps underflow.
 */
export function plainErf(x: Value): Value {
  const magnitude = elementwise('abs', x);
  const curve = select(
    less(magnitude, 2 ** -30),
    multiply(x, 2 / Math.sqrt(Math.PI)),
    elementwise('erf', x),
  );
  // From here on it rounds to 1.
  const flat = x.dtype === 'float64' ? 5.93 : 3.92;
  return select(less(flat, magnitude), elementwise('sign', x), curve);
}

/** Beyond this, the normal distribution's tail is less than any float32. */
const TAIL_END = 15;

/** A minimax fit to d Φ(-d) exp(d²/2) / u, in u = d / (3 + d). Its relative error is 5e-8. */
const TAIL = [
  1.5, -2.090486526, 1.069193166, 0.2058926334, -0.2570429754, -0.112650651, -0.00584272353,
  0.1582281849, -0.0684255252,
];

/** x Φ(x) as relu(x) - |x| Φ(-|x|), in which nothing cancels. It is 0 at -∞. */
export function plainGelu(x: Value): Value {
  const magnitude = elementwise('abs', x);
  const distance = select(less(TAIL_END, magnitude), TAIL_END, magnitude);
  return subtract(select(less(x, 0), 0, x), weightedTail(distance));
}

/** d Φ(-d). The fit is too coarse for float64. */
function weightedTail(d: Value): Value {
  if (d.dtype === 'float64') {
    return multiply(multiply(d, 0.5), subtract(1, plainErf(multiply(d, Math.SQRT1_2))));
  }
  const inverse = divide(1, add(d, 3));
  const u = multiply(d, inverse);
  const ratio = (TAIL as Operand[]).reduceRight((sum, next) => add(multiply(sum, u), next));
  // For the least normal numbers, u itself underflows.
  return multiply(multiply(multiply(ratio, inverse), d), exp(multiply(multiply(d, d), -0.5)));
}
