// Changes to a TensorProto that keep its type, its shape and its bytes in agreement.

import { byteLengthOf, DTYPES, elementCount } from '@tensorport/core/backend';
import { dtypeOf } from '@tensorport/weights-mmap/onnx';
import type { Random } from '../random.js';
import { type Message, message, setValues, valuesOf } from './protobuf.js';

export const TENSOR = { dims: 1, type: 2, name: 8, data: 9, external: 13, location: 14 } as const;

const MAX_ELEMENTS = 20_000;

export function shapeOf(tensor: Message): number[] {
  return valuesOf(tensor, TENSOR.dims).map(Number);
}

export function typeOf(tensor: Message): number {
  return Number(valuesOf(tensor, TENSOR.type)[0]);
}

function dataOf(tensor: Message): Buffer {
  return valuesOf(tensor, TENSOR.data).find(Buffer.isBuffer) ?? Buffer.alloc(0);
}

/** Repeats or cuts the bytes to suit. A large tensor gets none, and claims that they lie elsewhere. */
export function resize(tensor: Message, shape: readonly number[], type = typeOf(tensor)): void {
  const [dtype, count, old] = [dtypeOf(type), elementCount(shape), dataOf(tensor)];
  if (!dtype || !shape.every((size) => size >= 0)) return;
  setValues(tensor, TENSOR.dims, shape.map(BigInt));
  setValues(tensor, TENSOR.type, [BigInt(type)]);
  if (count <= MAX_ELEMENTS) {
    const data = Buffer.alloc(byteLengthOf(dtype, count), old.length > 0 ? old : 0);
    setValues(tensor, TENSOR.data, [dtype === 'bool' ? Buffer.from(data.map((x) => x & 1)) : data]);
  } else {
    setValues(tensor, TENSOR.location, [1n]);
    setValues(tensor, TENSOR.external, [message([1, 'location'], [2, 'absent'])]);
  }
}

export function varyShape(tensor: Message, random: Random): void {
  const shape = shapeOf(tensor);
  const axis = random.below(shape.length);
  const size = Math.abs(Number(random.integer(BigInt(shape[axis] ?? 0))));
  const shapes = [
    shape.toSpliced(axis, 1, size),
    shape.toSpliced(axis, 1, random.below(2)),
    shape.toSpliced(axis, 1),
    shape.toSpliced(axis, 0, random.below(3)),
    [...Array.from({ length: random.pick([3, 8, 60]) }, () => 1), ...shape],
    [],
  ];
  resize(tensor, random.pick(shapes));
}

export function varyElement(tensor: Message, random: Random): void {
  const [dtype, data] = [dtypeOf(typeOf(tensor)), dataOf(tensor)];
  if (!dtype || dtype === 'bool') return;
  const width = DTYPES[dtype].array.BYTES_PER_ELEMENT;
  const at = random.below(Math.floor(data.length / width)) * width;
  const element =
    dtype === 'float32'
      ? Float32Array.of(random.float())
      : BigInt64Array.of(random.integer(BigInt(data[at] ?? 0)));
  const bytes = Buffer.from(element.buffer, 0, width);
  if (random.oneIn(4)) data.fill(bytes);
  else bytes.copy(data, at);
}
