import type { Value } from '../block.js';
import type { Scalars } from './scalars.js';

/** As on XLA, a float that the integer cannot hold gives the nearest one, and NaN gives 0. */
export function saturate(scalars: Scalars, x: Value, element: string): Value {
  const { constant, convert, isNan, less, select } = scalars;
  const isSigned = !element.startsWith('u');
  const valueBits = BigInt(Number(/\d+/.exec(element)) - Number(isSigned));
  // Both are powers of two or 0, which a float holds exactly.
  const [least, limit] = [isSigned ? -(1n << valueBits) : 0n, 1n << valueBits];
  const number = select(isNan(x), 0, x);
  const raised = select(less(number, least), least, number);
  const fits = less(raised, limit);
  return select(fits, convert(select(fits, raised, 0), element), constant(limit - 1n, element));
}
