import type { DType } from './dtypes.js';
import { invalidArgument, TensorportError } from './errors.js';

/**
 * A dtype and a shape whose sizes are all known.
 * @public
 */
export interface TensorType {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

/**
 * The most axes that a tensor has.
 * @public
 */
export const MAX_RANK: number = 64;

/**
 * The most elements. It keeps every byte count exact in a double, and far from overflow in the runtimes.
 * @public
 */
export const MAX_ELEMENTS: number = 2 ** 48;

/**
 * The number of elements in a shape.
 * @public
 */
export function elementCount(shape: readonly number[]): number {
  let count = 1;
  for (const size of shape) count *= size;
  return count;
}

/**
 * Returns a frozen copy of `shape`, or throws if it is not a list of sizes within the limits.
 * @public
 */
export function checkShape(shape: unknown, subject: string): readonly number[] {
  // One axis too many proves the point, and copying billions would exhaust the heap.
  const sizes: unknown[] | undefined = Array.isArray(shape)
    ? [...(shape.length > MAX_RANK ? shape.slice(0, MAX_RANK + 1) : shape)]
    : undefined;
  if (!sizes?.every(isSize)) {
    throw invalidArgument(`the shape of ${subject}`, 'an array of non-negative integers', shape);
  }
  // A zero does not excuse the other sizes: the runtimes multiply them for strides.
  const span = sizes.reduce((product, size) => product * Math.max(size, 1), 1);
  if (sizes.length > MAX_RANK || span > MAX_ELEMENTS) {
    throw new TensorportError(
      'LIMIT_EXCEEDED',
      `${subject} has the shape ${formatShape(sizes)}, but a tensor has at most ${MAX_RANK} axes and 2^48 elements.`,
    );
  }
  return Object.freeze(sizes);
}

/**
 * Whether `value` is a non-negative integer that a double holds exactly.
 * @public
 */
export function isSize(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function sameShape(a: readonly number[], b: readonly number[]): boolean {
  return a === b || (a.length === b.length && a.every((size, axis) => size === b[axis]));
}

export function formatShape(shape: readonly (number | string)[]): string {
  return `[${shape.join(', ')}]`;
}

/**
 * A type as errors show it, such as `int64 [batch, 16]`.
 * @public
 */
export function formatType(type: {
  dtype: DType | 'string';
  shape: readonly (number | string)[];
}): string {
  return `${type.dtype} ${formatShape(type.shape)}`;
}
