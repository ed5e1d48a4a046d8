import { elementCount, isTurnOver, type Steps } from '@tensorport/core/backend';
import { is, type Value } from '../ir/value.js';

const VALUES_PER_STEP = 256;

/**
 * The largest pieces of a program that depend on weights alone. They are computed once and passed
 * in as arguments. A value that is larger than what it is made from stays, and costs no memory.
 * `values` are all that `outputs` depend on, operands first.
 */
export function* hoistWeights(values: readonly Value[], outputs: readonly Value[]): Steps<Value[]> {
  const fromWeights = new Set<Value>();
  const hoistable = new Set<Value>();
  const isRepeat = (x: Value): boolean => fromWeights.has(x) && !hoistable.has(x);
  for (const value of values) {
    if (!value.isFixed) continue;
    if (!is(value, 'weight') && !value.operands.some((x) => fromWeights.has(x))) continue;
    fromWeights.add(value);
    const grows = is(value, 'broadcast') || value.operands.some(isRepeat);
    if (!grows || value.operands.some((x) => hoistable.has(x) && count(x) >= count(value))) {
      hoistable.add(value);
    }
    if (isTurnOver()) yield;
  }
  // Every value that varies stays, so only those that are fixed can be cut off by a hoisted one.
  const reached = new Set(outputs);
  for (let at = values.length - 1; at >= 0; at--) {
    const value = values[at] as Value;
    if (!value.isFixed || (reached.has(value) && !hoistable.has(value))) {
      for (const x of value.operands) if (x.isFixed) reached.add(x);
    }
    if (at % VALUES_PER_STEP === 0) yield;
  }
  return values.filter((value) => hoistable.has(value) && reached.has(value));
}

function count({ shape }: Value): number {
  return elementCount(shape as readonly number[]);
}
