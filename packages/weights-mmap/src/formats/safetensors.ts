import { type DType, TensorportError } from '@tensorport/core';
import {
  checkShape,
  DTYPES,
  elementCount,
  isSize,
  MAX_RANK,
  paced,
  quote,
  type Steps,
} from '@tensorport/core/backend';
import type { MetadataValue } from '../api.js';
import type { MappedFile } from '../mapped-file.js';
import { badFile, type Contents, checkLayout, DOWNLOAD_AGAIN, type Entry } from './contents.js';
import { checkJsonLength, forEachMember, isObject } from './json.js';
import { readPlainHeader, type Visit } from './plain-header.js';

const LENGTH_BYTES = 8;

const DTYPE_BY_NAME: Readonly<Record<string, DType>> = {
  BOOL: 'bool',
  U8: 'uint8',
  I8: 'int8',
  U16: 'uint16',
  I16: 'int16',
  U32: 'uint32',
  I32: 'int32',
  U64: 'uint64',
  I64: 'int64',
  F4: 'float4e2m1',
  F8_E8M0: 'float8e8m0',
  F8_E4M3: 'float8e4m3fn',
  F8_E4M3FNUZ: 'float8e4m3fnuz',
  F8_E5M2: 'float8e5m2',
  F8_E5M2FNUZ: 'float8e5m2fnuz',
  F16: 'float16',
  BF16: 'bfloat16',
  F32: 'float32',
  F64: 'float64',
  C64: 'complex64',
};

const TYPES = new Map<unknown, { dtype: DType | undefined; bits: number }>([
  ...Object.entries(DTYPE_BY_NAME).map(
    ([name, dtype]) => [name, { dtype, bits: DTYPES[dtype].bits }] as const,
  ),
  ['F6_E2M3', { dtype: undefined, bits: 6 }],
  ['F6_E3M2', { dtype: undefined, bits: 6 }],
]);

/**
 * What safetensors calls a dtype, or undefined if the format lacks it.
 * @public
 */
export function safetensorsTypeOf(dtype: DType): string | undefined {
  return Object.keys(DTYPE_BY_NAME).find((name) => DTYPE_BY_NAME[name] === dtype);
}

export async function readSafetensors(file: MappedFile, signal?: AbortSignal): Promise<Contents> {
  const { head } = file.mapping;
  const length = new DataView(head.buffer, head.byteOffset).getBigUint64(0, true);
  checkJsonLength(file, length);
  const dataOffset = LENGTH_BYTES + Number(length);
  if (dataOffset > file.byteLength) {
    const problem = `is cut short: its header ends at byte ${dataOffset}, but the file has ${file.byteLength}`;
    throw badFile(file, problem, DOWNLOAD_AGAIN);
  }
  const header = await file.read(LENGTH_BYTES, Number(length), signal);
  return paced(readHeader(file, header, dataOffset), signal);
}

function* readHeader(file: MappedFile, header: Uint8Array, dataOffset: number): Steps<Contents> {
  const entries: Entry[] = [];
  const add: Visit = (name, type, shape, start, end) => {
    const byteLength = end - start;
    const dtype = checkType(file, name, type, shape, byteLength);
    entries.push({ name, dtype, type, shape, byteLength, file, byteOffset: dataOffset + start });
  };
  let given: unknown = yield* readPlainHeader(header, add);
  if (!given) {
    entries.length = 0;
    yield* forEachMember(file, header, (name, value) => {
      if (name === '__metadata__') given = value;
      else readMember(file, name, value, add);
    });
  }
  const metadata: Record<string, MetadataValue> = Object.create(null);
  copyMetadata(given, metadata);
  yield* checkLayout(entries);
  return { format: 'safetensors', entries, metadata };
}

/** Writers other than the format's own put more than strings there. An object comes as its JSON. */
export function copyMetadata(from: unknown, to: Record<string, MetadataValue>): void {
  for (const [key, value] of Object.entries(isObject(from) ? from : {})) {
    to[key] = typeof value === 'object' ? JSON.stringify(value) : (value as MetadataValue);
  }
}

function readMember(file: MappedFile, name: string, value: unknown, add: Visit): void {
  const { dtype: type, shape, data_offsets: offsets } = isObject(value) ? value : {};
  if (typeof type !== 'string' || !isSizes(shape) || !isSizes(offsets) || offsets.length !== 2) {
    const problem = `is damaged: the tensor ${quote(name)} needs a dtype, a shape of sizes and two data_offsets`;
    throw badFile(file, problem);
  }
  add(name, type, shape, offsets[0] as number, offsets[1] as number);
}

/** The dtype of a tensor whose type, shape and length agree. */
function checkType(
  file: MappedFile,
  name: string,
  type: string,
  shape: readonly number[],
  byteLength: number,
): DType | undefined {
  const known = TYPES.get(type);
  if (!known) {
    const detail = `${file.path} has the tensor ${quote(name)} of the unknown dtype ${quote(type)}.`;
    throw new TensorportError('UNSUPPORTED', detail);
  }
  const count = elementCount(shape);
  const expected = Math.ceil((count * known.bits) / 8);
  if (byteLength !== expected) {
    const problem = `is damaged: the tensor ${quote(name)} is ${type} [${shape.slice(0, MAX_RANK).join(', ')}], which takes ${expected} bytes, but its offsets span ${byteLength}`;
    throw badFile(file, problem);
  }
  // Any other shape is bounded by the file's size, and most of an opening's time would go here.
  if (count === 0 || shape.length > 8)
    checkShape(shape, `the tensor ${quote(name)} in ${file.path}`);
  return known.dtype;
}

function isSizes(value: unknown): value is number[] {
  return Array.isArray(value) && value.every(isSize);
}
