// Series for where adding or subtracting 1 would cost a function its digits.

import type { Value } from '../block.js';
import { factorial, formatOf, type Scalars, terms } from './scalars.js';

/** eˣ - 1, given eˣ. */
export function expm1(scalars: Scalars, x: Value, power: Value): Value {
  const { abs, less, multiply, polynomial, select, subtract } = scalars;
  const count = Math.ceil(formatOf(x).fractionBits / 3) + 1;
  const series = terms(count, (n) => 1 / factorial(n + 1));
  return select(less(abs(x), 0.5), multiply(x, polynomial(x, series)), subtract(power, 1));
}

/** log(1 + x) = 2 atanh s, where s = x / (2 + x), and 2s = x - xs. */
export function log1p(scalars: Scalars, x: Value): Value {
  const { abs, add, divide, less, multiply, polynomial, select, subtract } = scalars;
  const s = divide(x, add(x, 2));
  const square = multiply(s, s);
  const series = terms(Math.ceil(formatOf(x).fractionBits / 3), (n) => 2 / (2 * n + 3));
  const near = subtract(x, multiply(s, subtract(x, multiply(square, polynomial(square, series)))));
  return select(less(abs(x), 0.5), near, scalars.apply('log', add(x, 1)));
}
