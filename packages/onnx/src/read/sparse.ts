import {
  allocateBytes,
  byteLengthOf,
  checkShape,
  DTYPES,
  elementCount,
  formatType,
  isSize,
  MAX_RANK,
  type Steps,
} from '@tensorport/core/backend';
import { badFile, quote, tooMuch, unsupported } from '@tensorport/graph';
import { type Message, readTensor, type StoredTensor } from '@tensorport/weights-mmap/onnx';
import type { Weight } from './graph.js';

/** The fields of SparseTensorProto. */
const SPARSE = { values: 1, indices: 2, dims: 3 } as const;

/** As much as a file could hold of them if they were dense. */
const MAX_DENSE_BYTES = 2 ** 31;
const ELEMENTS_PER_STEP = 4096;

type IndexReader = (view: DataView, at: number) => number;

/** The standard asks for int64, and onnxruntime's converter writes the narrowest that will do. */
const INDEX_READERS: Readonly<Record<string, IndexReader>> = {
  int8: (view, at) => view.getInt8(at),
  int16: (view, at) => view.getInt16(2 * at, true),
  int32: (view, at) => view.getInt32(4 * at, true),
  int64: (view, at) => view.getUint32(8 * at, true) + view.getInt32(8 * at + 4, true) * 2 ** 32,
};

interface Sparse {
  readonly subject: string;
  readonly dense: { -readonly [K in keyof Weight]: Weight[K] };
  readonly values: Weight;
  readonly indices: Weight;
}

/** A file's sparse tensors, as dense weights. These stay empty until external data has been found. */
export class SparseTensors {
  readonly #unfilled: Sparse[] = [];
  #room = MAX_DENSE_BYTES;

  /** Reads a SparseTensorProto. `hold` makes a weight of each of its parts. */
  *read(
    message: Message,
    hold: (stored: StoredTensor) => Weight | undefined,
  ): Steps<{ name: string; weight: Weight }> {
    yield* message.index();
    const stored = yield* partOf(message, 'values');
    const { name, dtype } = stored;
    const subject = `the sparse tensor ${quote(name)}`;
    if (!dtype || DTYPES[dtype].bits < 8) throw unsupported(`the element type of ${subject}`);
    const dense = { dtype, shape: shapeOf(message, subject), bytes: new Uint8Array(0) };
    this.#room -= byteLengthOf(dtype, elementCount(dense.shape));
    if (this.#room < 0) throw tooMuch(`its sparse tensors fill more than ${MAX_DENSE_BYTES} bytes`);
    const count = elementCount(stored.shape);
    const places = count > 0 ? yield* partOf(message, 'indices') : stored;
    if (count > 0) checkIndices(places, count, dense.shape.length, subject);
    const [values, indices] = [hold(stored), hold(places)] as [Weight, Weight];
    this.#unfilled.push({ subject, dense, values, indices });
    return { name, weight: dense };
  }

  *fill(): Steps {
    for (const sparse of this.#unfilled.splice(0)) sparse.dense.bytes = yield* expand(sparse);
  }
}

function* partOf(message: Message, part: 'values' | 'indices'): Steps<StoredTensor> {
  const tensor = message.message(SPARSE[part]);
  if (!tensor) throw badFile(`a sparse tensor has no ${part}`);
  return yield* readTensor(tensor);
}

function shapeOf(message: Message, subject: string): readonly number[] {
  const sizes: number[] = [];
  for (const size of message.integers(SPARSE.dims)) if (sizes.push(Number(size)) > MAX_RANK) break;
  if (!sizes.every(isSize)) throw badFile(`${subject} has an impossible size in its shape`);
  return checkShape(sizes, subject);
}

/** Each value has a flat position, or a row of coordinates. */
function checkIndices(indices: StoredTensor, count: number, rank: number, subject: string): void {
  const { dtype, shape } = indices;
  const fits = [[count], [count, rank]].some((expected) => `${expected}` === `${shape}`);
  if (dtype && dtype in INDEX_READERS && fits) return;
  const found = dtype ? formatType({ dtype, shape }) : 'not numbers';
  throw badFile(
    `the indices of ${subject} must be int64 [${count}] or [${count}, ${rank}], but are ${found}`,
  );
}

function* expand(sparse: Sparse): Steps<Uint8Array> {
  const { dense, values } = sparse;
  const width = byteLengthOf(dense.dtype, 1);
  const bytes = allocateBytes(width * elementCount(dense.shape));
  const positionOf = positionsIn(sparse);
  for (let at = 0; at * width < values.bytes.length; at++) {
    const start = positionOf(at) * width;
    for (let byte = 0; byte < width; byte++) {
      bytes[start + byte] = values.bytes[at * width + byte] as number;
    }
    if (at % ELEMENTS_PER_STEP === 0) yield;
  }
  return bytes;
}

/** Gives the flat position of each value. */
function positionsIn({ subject, dense, indices }: Sparse): (at: number) => number {
  const { buffer, byteOffset, length } = indices.bytes;
  const view = new DataView(buffer, byteOffset, length);
  const read = INDEX_READERS[indices.dtype] as IndexReader;
  const sizes = indices.shape.length === 1 ? [elementCount(dense.shape)] : dense.shape;
  return (at) =>
    sizes.reduce((position, size, axis) => {
      const index = read(view, at * sizes.length + axis);
      if (index >= 0 && index < size) return position * size + index;
      throw badFile(`an index of ${subject} must be from 0 to ${size - 1}, but is ${index}`);
    }, 0);
}
