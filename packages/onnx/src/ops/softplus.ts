import { add, elementwise, exp, maximum, type Value } from '@tensorport/graph/ir';

/** log(1 + eˣ), in a form that cannot overflow. */
export function softplus(x: Value): Value {
  const decay = exp(elementwise('negate', elementwise('abs', x)));
  return add(maximum(x, 0), elementwise('log1p', decay));
}
