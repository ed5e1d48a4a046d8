import { add, elementwise, exp, maximum } from '../ir/elementwise.js';
import type { Value } from '../ir/value.js';

/** log(1 + eˣ), in a form that cannot overflow. */
export function softplus(x: Value): Value {
  const decay = exp(elementwise('negate', elementwise('abs', x)));
  return add(maximum(x, 0), elementwise('log1p', decay));
}
