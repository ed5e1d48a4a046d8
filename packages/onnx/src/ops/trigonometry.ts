// Each formula keeps its precision near zero, and overflows only where its result does.

import {
  add,
  divide,
  elementwise,
  exp,
  less,
  log,
  multiply,
  select,
  sqrt,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { type Operator, operator } from './operator.js';

/** From here on, 1 is nothing beside the square, even in float64. */
const HUGE = 2 ** 28;

const log1p = (x: Value): Value => elementwise('log1p', x);

function formula(compute: (x: Value) => Value): Operator {
  return operator(1, ({ inputs: [x] }) => widened(x, compute));
}

/** A function with f(-x) = -f(x), from its values on magnitudes. */
function odd(compute: (magnitude: Value) => Value): Operator {
  return formula((x) => multiply(elementwise('sign', x), compute(elementwise('abs', x))));
}

/** √(1 - x²) */
function otherLeg(x: Value): Value {
  return sqrt(multiply(subtract(1, x), add(1, x)));
}

/** eˣ / 2 */
function halfExp(x: Value): Value {
  const root = exp(multiply(x, 0.5));
  return multiply(multiply(root, 0.5), root);
}

/** Both inverse hyperbolic functions tend to log 2x. */
function unlessHuge(x: Value, result: Value): Value {
  return select(less(HUGE, x), add(log(x), Math.LN2), result);
}

export const Sin = operator(1, ({ inputs: [x] }) => elementwise('sine', x));
export const Cos = operator(1, ({ inputs: [x] }) => elementwise('cosine', x));
export const Tan = formula((x) => divide(elementwise('sine', x), elementwise('cosine', x)));

export const Asin = formula((x) => elementwise('atan2', x, otherLeg(x)));
export const Acos = formula((x) => elementwise('atan2', otherLeg(x), x));
export const Atan = formula((x) => elementwise('atan2', x, 1));

export const Sinh = odd((x) => {
  const grown = elementwise('expm1', x);
  const small = multiply(add(grown, divide(grown, add(grown, 1))), 0.5);
  return select(less(20, x), halfExp(x), small);
});

export const Cosh = formula((x) => {
  const half = halfExp(elementwise('abs', x));
  return add(half, divide(0.25, half));
});

export const Asinh = odd((x) => {
  const square = multiply(x, x);
  return unlessHuge(x, log1p(add(x, divide(square, add(sqrt(add(square, 1)), 1)))));
});

export const Acosh = formula((x) => {
  const excess = subtract(x, 1);
  return unlessHuge(x, log1p(add(excess, multiply(sqrt(excess), sqrt(add(x, 1))))));
});

export const Atanh = odd((x) => multiply(log1p(divide(add(x, x), subtract(1, x))), 0.5));
