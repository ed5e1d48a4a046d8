import type { DType } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  byteLengthOf,
  checkShape,
  DTYPES,
  elementCount,
  formatType,
  isSize,
  MAX_RANK,
  quote,
  type Steps,
} from '@tensorport/core/backend';
import type { Message } from './protobuf.js';
import { FIELDS_PER_STEP, malformed } from './wire.js';

/** The fields of TensorProto. */
const TENSOR = {
  dims: 1,
  dataType: 2,
  floatData: 4,
  int32Data: 5,
  int64Data: 7,
  name: 8,
  rawData: 9,
  doubleData: 10,
  uint64Data: 11,
  externalData: 13,
  dataLocation: 14,
} as const;
const PAIR = { key: 1, value: 2 } as const;

const DTYPE_BY_CODE: Readonly<Record<number, DType>> = {
  1: 'float32',
  2: 'uint8',
  3: 'int8',
  4: 'uint16',
  5: 'int16',
  6: 'int32',
  7: 'int64',
  9: 'bool',
  10: 'float16',
  11: 'float64',
  12: 'uint32',
  13: 'uint64',
  14: 'complex64',
  15: 'complex128',
  16: 'bfloat16',
  17: 'float8e4m3fn',
  18: 'float8e4m3fnuz',
  19: 'float8e5m2',
  20: 'float8e5m2fnuz',
  21: 'uint4',
  22: 'int4',
  23: 'float4e2m1',
  24: 'float8e8m0',
  25: 'uint2',
  26: 'int2',
};

/**
 * Where a tensor's bytes are in another file.
 * @public
 */
export interface ExternalRange {
  readonly location: string;
  readonly byteOffset: number;
}

/**
 * A TensorProto whose shape and size agree.
 * @public
 */
export interface StoredTensor {
  readonly name: string;
  /** ONNX's number for the type. */
  readonly typeCode: number;
  /** Undefined for strings and unknown types, which then have no bytes. */
  readonly dtype: DType | undefined;
  readonly shape: readonly number[];
  readonly byteLength: number;
  /** The bytes, which are a view of the model's file where they can be, at any alignment. */
  readonly data: Uint8Array | ExternalRange;
}

/**
 * The dtype for one of ONNX's type codes, if there is one.
 * @public
 */
export function dtypeOf(code: number): DType | undefined {
  return DTYPE_BY_CODE[code];
}

/**
 * Reads a TensorProto.
 * @public
 */
export function* readTensor(tensor: Message): Steps<StoredTensor> {
  yield* tensor.index();
  const name = tensor.string(TENSOR.name);
  const subject = `the tensor ${quote(name)}`;
  const typeCode = Number(tensor.integer(TENSOR.dataType));
  if (typeCode === 0) throw malformed(`${subject} has no type`);
  const shape = readShape(tensor, subject);
  const dtype = dtypeOf(typeCode);
  if (!dtype) return { name, typeCode, dtype, shape, byteLength: 0, data: new Uint8Array(0) };

  const byteLength = byteLengthOf(dtype, elementCount(shape));
  const data =
    tensor.integer(TENSOR.dataLocation) === 0
      ? (tensor.bytes(TENSOR.rawData) ?? (yield* readTypedData(tensor, dtype)))
      : yield* readExternalRange(tensor, subject);
  const { length = byteLength } = data;
  if (length !== byteLength) {
    const type = formatType({ dtype, shape });
    throw malformed(`${subject} is ${type}, which takes ${byteLength} bytes, but has ${length}`);
  }
  return { name, typeCode, dtype, shape, byteLength, data };
}

function readShape(tensor: Message, subject: string): readonly number[] {
  const sizes: number[] = [];
  for (const integer of tensor.integers(TENSOR.dims)) {
    const size = Number(integer);
    if (!isSize(size)) throw malformed(`${subject} has an impossible size in its shape`);
    if (sizes.push(size) > MAX_RANK) break;
  }
  return checkShape(sizes, subject);
}

/** A repeated field of keys and values. */
export function* readPairs(message: Message, field: number): Steps<Record<string, string>> {
  const pairs: Record<string, string> = Object.create(null);
  for (const pair of message.messages(field)) {
    pairs[pair.string(PAIR.key)] = pair.string(PAIR.value);
    yield;
  }
  return pairs;
}

function* readExternalRange(
  tensor: Message,
  subject: string,
): Steps<ExternalRange & { length?: number }> {
  const { location, offset = '0', length } = yield* readPairs(tensor, TENSOR.externalData);
  if (!location || !/^\d{1,15}$/.test(offset) || !/^\d{1,15}$/.test(length ?? '0')) {
    throw malformed(`the external data of ${subject} has no location, or a bad offset or length`);
  }
  return { location, byteOffset: Number(offset), length: Number(length) || undefined };
}

/** The elements of a tensor that keeps them in the field for their type, and not as raw bytes. */
function* readTypedData(tensor: Message, dtype: DType): Steps<Uint8Array> {
  const { array } = DTYPES[dtype];
  if (array === Float32Array) return yield* tensor.fixed(TENSOR.floatData, 4);
  if (array === Float64Array) return yield* tensor.fixed(TENSOR.doubleData, 8);
  const isWideUnsigned = dtype === 'uint32' || dtype === 'uint64';
  const other = isWideUnsigned ? TENSOR.uint64Data : TENSOR.int32Data;
  const field = dtype === 'int64' ? TENSOR.int64Data : other;

  // The count comes from the data, so a shape that lies cannot make this allocate.
  const count = yield* tensor.countIntegers(field);
  const bytes = allocateBytes(count * array.BYTES_PER_ELEMENT);
  const entries: Record<number, number | bigint> = arrayOver(dtype, bytes);
  const convert = array.BYTES_PER_ELEMENT === 8 ? BigInt : Number;
  let index = 0;
  for (const integer of tensor.integers(field)) {
    entries[index] = convert(integer);
    if (++index % FIELDS_PER_STEP === 0) yield;
  }
  return bytes;
}
