// The error function and Gelu in plain primitives.

import { elementwise, less, multiply, select, subtract } from './elementwise.js';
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

/** x Φ(x) as relu(x) - |x| Φ(-|x|), in which nothing cancels. It is 0 at -∞. */
export function plainGelu(x: Value): Value {
  const magnitude = elementwise('abs', x);
  const distance = select(less(TAIL_END, magnitude), TAIL_END, magnitude);
  return subtract(select(less(x, 0), 0, x), weightedTail(distance));
}

/** d Φ(-d) */
function weightedTail(d: Value): Value {
  if (d.dtype === 'float32') return elementwise('normalTail', d);
  return multiply(multiply(d, 0.5), subtract(1, plainErf(multiply(d, Math.SQRT1_2))));
}
