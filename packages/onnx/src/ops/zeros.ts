import type { Dim } from '../ir/dim.js';
import { pad } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import type { Value } from '../ir/value.js';

/** `x` between so many zeros along one axis. */
export function withZeros(x: Value, axis: number, before: Dim, after: Dim): Value {
  const none: Dim[] = x.shape.map(() => 0);
  return pad(x, scalar(x.dtype, 0), none.with(axis, before), none.with(axis, after));
}
