// The primitives in which an element depends on those before it along an axis.

import { make, type Reducer, type Step, sizeOf, type Value } from './value.js';

/** Each element combined with all before it. */
export function cumulative(x: Value, reducer: Reducer, axis: number): Value {
  return make({ kind: 'cumulative', reducer, axis }, [x], x.dtype, x.shape);
}

/**
 * The state after each of `rows`: `[T, B, G]` and an `initial` state `[B, S]` give `[T, B, S]`.
 *
 * `step` is called when the program is written, on padded values whose sizes are all numbers. So it
 * must keep the `B` entries apart, use no value but those that it is given, and call nothing fused.
 */
export function scan(rows: Value, initial: Value, others: readonly Value[], step: Step): Value {
  const shape = [sizeOf(rows, 0), ...initial.shape];
  return make({ kind: 'scan', step }, [rows, initial, ...others], initial.dtype, shape);
}
