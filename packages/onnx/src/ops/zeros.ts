import type { Dim } from '@tensorport/graph/dims';
import { pad, scalar, type Value } from '@tensorport/graph/ir';

/** `x` between so many zeros along one axis. */
export function withZeros(x: Value, axis: number, before: Dim, after: Dim): Value {
  const none: Dim[] = x.shape.map(() => 0);
  return pad(x, scalar(x.dtype, 0), none.with(axis, before), none.with(axis, after));
}
