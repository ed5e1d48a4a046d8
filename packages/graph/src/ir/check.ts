import { invalid } from '../errors.js';
import * as dims from './dim.js';
import { elementsOf } from './literal.js';
import { type Check, make, type Value } from './value.js';

/**
 * `x` itself, on the condition that every element of `witness` passes. A run in which one does not
 * is an error. A witness that the tracer knows is checked at once.
 */
export function check(x: Value, witness: Value, condition: Check): Value {
  const known = elementsOf(witness);
  if (!known) return make({ kind: 'check', ...condition }, [x, witness], x.dtype, x.shape);
  const { low, high } = condition;
  for (const element of known) {
    const isHuge = typeof element === 'bigint';
    if (isHuge || dims.less(element, low) || dims.less(high, element)) {
      throw failure(condition, isHuge ? element : dims.present(element), dims.present);
    }
  }
  return x;
}

export function failure(
  { low, high, problem }: Check,
  found: number | bigint,
  sizeOf: (dim: dims.Dim) => number,
): Error {
  const values: Record<string, unknown> = { found, low: sizeOf(low), high: sizeOf(high) };
  return invalid(problem.replace(/\{(found|low|high)\}/g, (_, key: string) => `${values[key]}`));
}
