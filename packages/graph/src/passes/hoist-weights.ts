import { elementCount, type Steps } from '@tensorport/core/backend';
import { is, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';

/**
 * The largest pieces of a program that depend on weights alone. They are computed once and passed
 * in as arguments. A value that is larger than what it is made from stays, and costs no memory.
 */
export function* hoistWeights(outputs: readonly Value[]): Steps<Value[]> {
  const fromWeights = new Set<Value>();
  const hoistable = new Set<Value>();
  for (const value of yield* ancestry(outputs)) {
    const isFromWeights = is(value, 'weight') || value.operands.some((x) => fromWeights.has(x));
    if (!value.isFixed || !isFromWeights) continue;
    fromWeights.add(value);
    const isRepeat = (x: Value): boolean => fromWeights.has(x) && !hoistable.has(x);
    const grows = is(value, 'broadcast') || value.operands.some(isRepeat);
    const isNoLarger = value.operands.some((x) => hoistable.has(x) && count(x) >= count(value));
    if (!grows || isNoLarger) hoistable.add(value);
    yield;
  }
  const reached = yield* ancestry(outputs, (value) => hoistable.has(value));
  return reached.filter((value) => hoistable.has(value));
}

function count({ shape }: Value): number {
  return elementCount(shape as readonly number[]);
}
