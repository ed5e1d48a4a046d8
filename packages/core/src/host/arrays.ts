import { constants } from 'node:buffer';
import { type ArrayOf, byteLengthOf, DTYPES, type DType } from '../dtypes.js';
import { invalidArgument, TensorportError } from '../errors.js';
import { checkFitsMemory } from './memory-limit.js';

/** The array's class by name, which unlike `instanceof` holds for arrays of another realm. */
export function arrayName(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

/** The dtype's array as errors name it, such as `an Int32Array`. */
export function arrayNoun(dtype: DType): string {
  const { name } = DTYPES[dtype].array;
  return `${name.startsWith('I') ? 'an' : 'a'} ${name}`;
}

/**
 * The bytes of `data`, which must be the dtype's array and hold exactly `count` elements.
 * @public
 */
export function checkArray(
  data: unknown,
  dtype: DType,
  count: number,
  subject: string,
): Uint8Array {
  const { array } = DTYPES[dtype];
  const name = arrayName(data);
  if (!name || (name !== array.name && name !== ALTERNATIVES[dtype])) {
    throw invalidArgument(subject, `${arrayNoun(dtype)} for ${dtype}`, data);
  }
  const { length, byteLength } = data as ArrayOf<DType>;
  const expected = byteLengthOf(dtype, count);
  if (byteLength !== expected) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `${subject} must have length ${expected / array.BYTES_PER_ELEMENT} for ${count} ${dtype} elements, but has length ${length}.`,
    );
  }
  return bytesOf(data as ArrayOf<DType>);
}

const ALTERNATIVES: Readonly<Partial<Record<DType, string>>> = {
  float16: 'Float16Array',
  uint8: 'Uint8ClampedArray',
};

/**
 * Whether `value` is a Uint8Array or a Node Buffer, of any realm.
 * @public
 */
export function isBytes(value: unknown): value is Uint8Array {
  return arrayName(value) === 'Uint8Array';
}

/**
 * The bytes of an array, as a view.
 * @public
 */
export function bytesOf(array: ArrayBufferView): Uint8Array {
  // An array that was transferred away is empty, and its buffer refuses new views.
  if (array.byteLength === 0) return new Uint8Array(0);
  checkFitsArray(array.byteLength);
  try {
    return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  } catch {
    throw invalidArgument('an array', 'as long as its byteLength says', array);
  }
}

/**
 * Bytes as the dtype's array: a view where they are aligned for it, and otherwise a copy.
 * @public
 */
export function arrayOver<D extends DType>(dtype: D, bytes: Uint8Array): ArrayOf<D> {
  const { array } = DTYPES[dtype];
  const size = array.BYTES_PER_ELEMENT;
  const { buffer, byteOffset } = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
  return new array(buffer, byteOffset, bytes.length / size) as ArrayOf<D>;
}

/**
 * Zeroed bytes, or a coded error where JavaScript cannot have that many.
 * @public
 */
export function allocateBytes(byteLength: number): Uint8Array {
  checkFitsMemory(byteLength, 'an array');
  checkFitsArray(byteLength);
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw new TensorportError('OUT_OF_MEMORY', `no memory for ${byteLength} bytes.`, { cause });
  }
}

/**
 * Throws if a view that had `length` bytes has lost them, as it may while its copy is paused.
 * @public
 */
export function checkNotTransferred(bytes: Uint8Array, length: number): void {
  if (bytes.length === length) return;
  throw new TensorportError('INVALID_ARGUMENT', 'the array was transferred during its copy.', {
    fix: 'Await the call first.',
  });
}

/**
 * Throws `LIMIT_EXCEEDED` if no typed array can have this many bytes.
 * @public
 */
export function checkFitsArray(byteLength: number): void {
  if (byteLength <= constants.MAX_LENGTH) return;
  throw new TensorportError(
    'LIMIT_EXCEEDED',
    `an array holds at most ${constants.MAX_LENGTH} bytes on this version of Node, not ${byteLength}.`,
    { fix: 'Move the data in parts.' },
  );
}
