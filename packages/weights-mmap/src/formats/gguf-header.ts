import { TensorportError } from '@tensorport/core';
import {
  checkShape,
  elementCount,
  GGML_TYPES,
  type GgmlType,
  MAX_RANK,
  quote,
  type Steps,
} from '@tensorport/core/backend';
import type { PackedList, WeightInfo } from '../api.js';
import type { MappedFile } from '../mapped-file.js';
import { badFile, type Contents, tooLarge } from './contents.js';
import { Cursor, SIZE, UINT32 } from './gguf-cursor.js';
import { MAX_NAME_BYTES, MetadataReader } from './gguf-metadata.js';

/** Over all the parts of a split file. */
export const MAX_TENSORS = 1_000_000;
const MAX_KEYS = 65_536;
/** An empty name, a rank of zero, a type and an offset. */
const LEAST_TENSOR_BYTES = 8 + 4 + 4 + 8;
/** An empty key, a type and a one-byte value. */
const LEAST_PAIR_BYTES = 8 + 4 + 1;

/** A tensor as the header lists it. */
interface ListedTensor extends WeightInfo {
  /** From the start of the data, which follows the header and its padding. */
  readonly offset: number;
}

/** All of one GGUF file that comes before its data. */
export interface Header {
  readonly file: MappedFile;
  readonly byteLength: number;
  readonly metadata: Contents['metadata'];
  readonly packedLists: ReadonlyMap<string, PackedList>;
  readonly tensors: readonly ListedTensor[];
}

export function readHeader(
  file: MappedFile,
  signal: AbortSignal | undefined,
  packLists?: string,
): Promise<Header> {
  const cursor = new Cursor(file);
  return cursor.run(parseHeader(cursor, packLists), signal);
}

function* parseHeader(cursor: Cursor, packLists: string | undefined): Steps<Header> {
  const { file } = cursor;
  const magic = yield* cursor.scalar({
    bytes: 4,
    read: (window) => window.toString('latin1', 0, 4),
  });
  if (magic !== 'GGUF')
    throw badFile(file, `must start with "GGUF", but starts with ${quote(magic)}`);
  checkVersion(file, yield* cursor.scalar(UINT32));
  const tensorCount = yield* cursor.count('tensors', LEAST_TENSOR_BYTES, MAX_TENSORS);
  const keyCount = yield* cursor.count('keys', LEAST_PAIR_BYTES, MAX_KEYS);
  const reader = new MetadataReader(cursor, packLists);
  const metadata = yield* reader.pairs(keyCount);
  const tensors: ListedTensor[] = [];
  for (let index = 0; index < tensorCount; index++) {
    if (index % 64 === 0) yield;
    cursor.subject = `the name of tensor ${index}`;
    tensors.push(yield* parseTensor(cursor));
  }
  return { file, byteLength: cursor.position, metadata, packedLists: reader.packedLists, tensors };
}

function checkVersion({ path }: MappedFile, version: number): void {
  if (version === 2 || version === 3) return;
  // Nothing else marks the byte order: a small version has its low bytes last.
  if (version !== 0 && version % 0x1_0000 === 0) {
    throw new TensorportError('UNSUPPORTED', `${path} is a big-endian GGUF file.`, {
      fix: 'Convert it with `gguf-convert-endian FILE little`, from the Python package gguf.',
    });
  }
  throw new TensorportError(
    'UNSUPPORTED',
    `${path} is GGUF version ${version}, but only versions 2 and 3 are read.`,
    { fix: version < 2 ? 'Convert the model to GGUF again.' : 'Look for a newer tensorport.' },
  );
}

function* parseTensor(cursor: Cursor): Steps<ListedTensor> {
  const name = yield* cursor.string(MAX_NAME_BYTES);
  cursor.subject = `the tensor ${quote(name)}`;
  const shape = yield* parseShape(cursor);
  const type = yield* parseType(cursor);
  const offset = yield* cursor.scalar(SIZE);
  const rowLength = shape.at(-1) ?? 1;
  if (rowLength % type.blockElements !== 0) {
    const problem = `is damaged: ${cursor.subject} has rows of ${rowLength} elements, but ${type.name} comes in blocks of ${type.blockElements}`;
    throw badFile(cursor.file, problem);
  }
  const byteLength = (elementCount(shape) / type.blockElements) * type.blockBytes;
  return { name, dtype: type.dtype, type: type.name, shape, byteLength, offset };
}

function* parseShape(cursor: Cursor): Steps<readonly number[]> {
  const { file, subject } = cursor;
  const rank = yield* cursor.count('axes', SIZE.bytes, MAX_RANK, UINT32);
  const sizes: number[] = [];
  for (let axis = 0; axis < rank; axis++) {
    const size = yield* cursor.scalar(SIZE);
    if (!Number.isSafeInteger(size)) throw tooLarge(file, `gives ${subject} an axis of ${size}`);
    sizes.push(size);
  }
  // ggml lists the innermost axis first.
  return checkShape(sizes.reverse(), `${subject} in ${file.path}`);
}

function* parseType(cursor: Cursor): Steps<GgmlType> {
  const id = yield* cursor.scalar(UINT32);
  const type = GGML_TYPES[id];
  if (type) return type;
  throw new TensorportError(
    'UNSUPPORTED',
    `${cursor.file.path} gives ${cursor.subject} the unknown ggml type ${id}.`,
    { fix: 'Use another quantization of the model.' },
  );
}
