// The layers of a decoder derive the same masks and angles from the same inputs.

import * as dims from '@tensorport/graph/dims';

/** Its first part is an object that is not a size. */
type Key = readonly [object, ...unknown[]];

/** Layers differ in a few ways at most, and each that is kept costs every later one a comparison. */
const MOST_KEPT = 8;

/**
 * A function that makes each result once for its key, so that a program computes it once. Two sizes in a key
 * are alike if they are equal, to which the trace then holds.
 */
export function sharing<T>(): (key: Key, make: () => T) => T {
  const made = new WeakMap<object, { readonly key: Key; readonly result: T }[]>();
  return (key, make) => {
    // A constant outlives its trace, and would keep that alive.
    if ('isFixed' in key[0] && key[0].isFixed) return make();
    const kept = made.get(key[0]) ?? [];
    const found = kept.find((entry) => entry.key.every((part, at) => isAlike(part, key[at])));
    if (found) return found.result;
    const result = make();
    made.set(key[0], [{ key, result }, ...kept.slice(0, MOST_KEPT - 1)]);
    return result;
  };
}

function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!dims.isExpression(a) || !dims.isExpression(b)) return false;
  return a.value === b.value && dims.equal(a, b);
}
