import { expect } from 'vitest';
import { TensorportError } from '../errors.js';

function transferred(): Uint8Array {
  const array = new Uint8Array(16);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

const ODD_VALUES: readonly unknown[] = [
  ...[undefined, null, true, '', 'a\0b', Symbol('odd'), 1n, () => {}],
  ...[-1, 0.5, 2 ** 40, 2 ** 53, Number.NaN, Number.POSITIVE_INFINITY],
  ...[{}, Object.create(null), [], [null], [Symbol('odd')], new Array(2), new Set([1])],
  ...[transferred(), new DataView(new ArrayBuffer(4)), new URL('file:///%zz')],
];

/** Each copy of `value` in which it, or one part of it, is something else. */
function* variantsOf(value: unknown, others: readonly unknown[]): Generator<unknown> {
  yield* others;
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  if (Array.isArray(value)) return yield* variantsOfItems(value, others);
  if (Object.getPrototypeOf(value) !== Object.prototype || Object.isFrozen(value)) {
    // These pass `instanceof`, but have none of the private fields.
    return yield* [Object.create(value), new Proxy(value, {})];
  }
  for (const [key, part] of Object.entries(value)) {
    for (const variant of variantsOf(part, others)) yield { ...value, [key]: variant };
  }
}

function* variantsOfItems(
  items: readonly unknown[],
  others: readonly unknown[],
): Generator<unknown[]> {
  for (const [at, item] of items.entries()) {
    for (const variant of variantsOf(item, others)) yield items.with(at, variant);
  }
}

/**
 * Makes the call with each part of `args` in turn replaced by each odd value, and by each of `more`.
 * It must work, or throw an error with a code. What it gives is disposed. Use it on the members that
 * a backend adds to core's.
 * @public
 */
export async function expectCoded<A extends unknown[]>(
  call: (...args: A) => unknown,
  args: [...A],
  more: readonly unknown[] = [],
): Promise<void> {
  const uncoded: unknown[] = [];
  for (const variant of variantsOfItems(args, [...ODD_VALUES, ...more])) {
    try {
      const result = (await call(...(variant as A))) as { dispose?(): unknown } | undefined;
      if (![...args, ...variant].includes(result)) await result?.dispose?.();
    } catch (error) {
      if (!(error instanceof TensorportError) || error.code === 'INTERNAL') uncoded.push(error);
    }
  }
  expect(uncoded.map((error) => (error as Error).stack?.split('\n', 3).join())).toEqual([]);
}
