// The primitives in which an element depends on those before it along an axis.

import type { Dim } from './dim.js';
import { make, type Reducer, sizeOf, type Value } from './value.js';

/** The next state of a scan. */
export type Step = (state: Value, row: Value, others: readonly Value[]) => Value;

/** Each element combined with all before it. */
export function cumulative(x: Value, reducer: Reducer, axis: number): Value {
  return make({ kind: 'cumulative', reducer, axis }, [x], x.dtype, x.shape);
}

/**
 * The state after each of `rows`: `[T, B, G]` and an `initial` state `[B, S]` give `[T, B, S]`.
 *
 * `step` is traced at once. It must use no value but those that it is given, and have no `check`.
 */
export function scan(rows: Value, initial: Value, others: readonly Value[], step: Step): Value {
  const like = ({ dtype }: Value, shape: readonly Dim[]): Value =>
    make({ kind: 'parameter', name: '' }, [], dtype, shape);
  const [state, row] = [like(initial, initial.shape), like(rows, rows.shape.slice(1))];
  const rest = others.map((x) => like(x, x.shape));
  const body = { parameters: [state, row, ...rest], output: step(state, row, rest) };
  const shape = [sizeOf(rows, 0), ...initial.shape];
  return make({ kind: 'scan', body }, [rows, initial, ...others], initial.dtype, shape);
}
