import { byteLengthOf, checkDType, DTYPES, type DType } from '../dtypes.js';
import { invalidArgument, TensorportError } from '../errors.js';
import { checkShape, elementCount, formatType } from '../shape.js';
import { allocateBytes, arrayName, arrayOver, bytesOf } from './arrays.js';
import type { HostTensor } from './host-tensor.js';
import { MINIFLOATS } from './minifloat.js';
import { setPacked } from './packing.js';

/**
 * Encodes numbers as a tensor of `dtype`, in a new array. Floats round to the nearest, and an
 * integer that the dtype cannot hold is an error. A complex element is two values, real first.
 *
 * @example
 * ```ts
 * hostTensor('int64', [1, 3], [101, 7592, 102]);
 * ```
 * @public
 */
export function hostTensor<D extends DType>(
  dtype: D,
  shape: readonly number[],
  values: ArrayLike<number | bigint>,
): HostTensor<D> {
  const { kind, bits, array } = DTYPES[checkDType(dtype, 'the tensor')];
  const sizes = checkShape(shape, 'the tensor');
  const count = elementCount(sizes);
  const length = kind === 'complex' ? 2 * count : count;
  if (typeof values !== 'object' || typeof values?.length !== 'number') {
    throw invalidArgument('values', 'an array of numbers', values);
  }
  if (values.length !== length) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `${formatType({ dtype, shape })} takes ${length} values, but got ${values.length}.`,
    );
  }

  const bytes = allocateBytes(byteLengthOf(dtype, count));
  const data = arrayOver(dtype, bytes);
  const isPlain = bits >= 8 && kind !== 'bool' && !MINIFLOATS[dtype];
  if (isPlain && arrayName(values) === array.name) {
    bytes.set(bytesOf(values as Uint8Array));
  } else {
    const entries: Record<number, number | bigint> = data;
    const { encode, expected } = encoderOf(dtype);
    for (let index = 0; index < length; index++) {
      const value = values[index];
      const entry = isNumeric(value) ? encode(value) : undefined;
      if (entry === undefined) throw invalidArgument(`values[${index}]`, expected, value);
      if (bits < 8) setPacked(bytes, bits, index, Number(entry));
      else entries[index] = entry;
    }
  }
  return { dtype, shape: sizes, data } as HostTensor<D>;
}

interface Encoder {
  /** The array entry for a value, or undefined if the dtype has none. */
  encode(value: number | bigint): number | bigint | undefined;
  expected: string;
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean';
}

function encoderOf(dtype: DType): Encoder {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'bool') return { encode: (value) => (value ? 1 : 0), expected: 'a number' };
  if (kind === 'float' || kind === 'complex') {
    const format = MINIFLOATS[dtype];
    const encode = format ? (value: number | bigint) => format.encode(Number(value)) : Number;
    return { encode, expected: `a number that ${dtype} can hold` };
  }
  // Powers of two are exact as doubles, and compare exactly with bigints.
  const limit = 2 ** (kind === 'signed' ? bits - 1 : bits);
  const least = kind === 'signed' ? -limit : 0;
  return {
    encode(value) {
      if (typeof value === 'number' && !Number.isInteger(value)) return undefined;
      if (value < least || value >= limit) return undefined;
      return bits === 64 ? BigInt(value) : Number(value);
    },
    expected: `an integer from ${BigInt(least)} to ${BigInt(limit) - 1n} for ${dtype}`,
  };
}
