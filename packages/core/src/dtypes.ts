import { invalidArgument } from './errors.js';

/**
 * An element type. Later releases may add more.
 * @public
 */
export type DType =
  | 'bool'
  | 'int8'
  | 'uint8'
  | 'int16'
  | 'uint16'
  | 'int32'
  | 'uint32'
  | 'int64'
  | 'uint64'
  | 'float16'
  | 'bfloat16'
  | 'float32'
  | 'float64'
  | 'complex64'
  | 'complex128'
  | 'int2'
  | 'uint2'
  | 'int4'
  | 'uint4'
  | 'float4e2m1'
  | 'float8e8m0'
  | 'float8e4m3fn'
  | 'float8e4m3fnuz'
  | 'float8e5m2'
  | 'float8e5m2fnuz';

/**
 * The typed array that holds a dtype's elements. 16-bit floats are bits in a Uint16Array, a complex
 * number is two entries, and types narrower than a byte are packed, lowest bits first.
 * @public
 */
export type ArrayOf<D extends DType> = ({
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
} & Record<'uint16' | 'float16' | 'bfloat16', Uint16Array> &
  Record<'float32' | 'complex64', Float32Array> &
  Record<'float64' | 'complex128', Float64Array> &
  Record<
    Extract<DType, 'bool' | 'uint8' | `${'' | 'u'}int${2 | 4}` | `float${4 | 8}${string}`>,
    Uint8Array
  >)[D];

/**
 * How a dtype is stored.
 * @public
 */
export interface DTypeInfo {
  readonly kind: 'bool' | 'signed' | 'unsigned' | 'float' | 'complex';
  /** The width of one element. */
  readonly bits: number;
  /** The constructor of its typed array. */
  readonly array: {
    new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): ArrayOf<DType>;
    readonly BYTES_PER_ELEMENT: number;
    readonly name: string;
  };
}

/**
 * Every dtype, with how it is stored.
 * @public
 */
export const DTYPES: Readonly<Record<DType, DTypeInfo>> = {
  bool: { kind: 'bool', bits: 8, array: Uint8Array },
  int2: { kind: 'signed', bits: 2, array: Uint8Array },
  int4: { kind: 'signed', bits: 4, array: Uint8Array },
  int8: { kind: 'signed', bits: 8, array: Int8Array },
  int16: { kind: 'signed', bits: 16, array: Int16Array },
  int32: { kind: 'signed', bits: 32, array: Int32Array },
  int64: { kind: 'signed', bits: 64, array: BigInt64Array },
  uint2: { kind: 'unsigned', bits: 2, array: Uint8Array },
  uint4: { kind: 'unsigned', bits: 4, array: Uint8Array },
  uint8: { kind: 'unsigned', bits: 8, array: Uint8Array },
  uint16: { kind: 'unsigned', bits: 16, array: Uint16Array },
  uint32: { kind: 'unsigned', bits: 32, array: Uint32Array },
  uint64: { kind: 'unsigned', bits: 64, array: BigUint64Array },
  float4e2m1: { kind: 'float', bits: 4, array: Uint8Array },
  float8e8m0: { kind: 'float', bits: 8, array: Uint8Array },
  float8e4m3fn: { kind: 'float', bits: 8, array: Uint8Array },
  float8e4m3fnuz: { kind: 'float', bits: 8, array: Uint8Array },
  float8e5m2: { kind: 'float', bits: 8, array: Uint8Array },
  float8e5m2fnuz: { kind: 'float', bits: 8, array: Uint8Array },
  float16: { kind: 'float', bits: 16, array: Uint16Array },
  bfloat16: { kind: 'float', bits: 16, array: Uint16Array },
  float32: { kind: 'float', bits: 32, array: Float32Array },
  float64: { kind: 'float', bits: 64, array: Float64Array },
  complex64: { kind: 'complex', bits: 64, array: Float32Array },
  complex128: { kind: 'complex', bits: 128, array: Float64Array },
};

/**
 * Returns `dtype`, or throws if it is not one.
 * @public
 */
export function checkDType(dtype: unknown, subject: string): DType {
  if (typeof dtype === 'string' && Object.hasOwn(DTYPES, dtype)) return dtype as DType;
  throw invalidArgument(
    `the dtype of ${subject}`,
    `one of ${Object.keys(DTYPES).join(', ')}`,
    dtype,
  );
}

/**
 * The bytes that `count` elements take in a host array.
 * @public
 */
export function byteLengthOf(dtype: DType, count: number): number {
  return Math.ceil(count * (DTYPES[dtype].bits / 8));
}
