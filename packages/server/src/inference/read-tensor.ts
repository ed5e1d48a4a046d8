import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  byteLengthOf,
  bytesOf,
  elementCount,
  formatType,
  inSlices,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import type { HostText, ValueSpec } from '@tensorport/onnx';
import { flattenJson, type Json } from '@tensorport/onnx/tools';
import { wrong } from './wrong.js';

export type AnyTensor = HostTensor | HostText;

interface Stated {
  readonly dtype: ValueSpec['dtype'];
  readonly shape: readonly number[];
}

/** So many elements are converted between two pauses. */
export const SLICE_ELEMENTS = 1024;
/** Each string in binary data follows its length, in so many bytes. */
export const LENGTH_BYTES = 4;
/** Strings live on the heap, and take many times their bytes there. */
const MAX_STRINGS = 1 << 20;

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Makes a tensor of an array that is flat, or nested as the shape is. */
export function* tensorFromJson(type: Stated, data: Json): Steps<AnyTensor> {
  const { dtype, shape } = type;
  const { nesting, values } = yield* flattenJson(data, dtype, wrong);
  const count = elementCount(shape);
  // Nothing shows the sizes that follow a 0.
  const shown = count === 0 ? shape.slice(0, shape.indexOf(0) + 1) : shape;
  const fits = nesting.length === 1 ? values.length === count : `${nesting}` === `${shown}`;
  if (!fits) throw wrong(`it is ${formatType(type)}, but its data is [${nesting.join(', ')}].`);
  if (dtype === 'string') return { dtype, shape, data: values as string[] };
  const bytes = allocateBytes(byteLengthOf(dtype, count));
  yield* inSlices(count, SLICE_ELEMENTS, (start, end) => {
    bytes.set(
      encode(dtype, values.slice(start, end) as number[], start),
      byteLengthOf(dtype, start),
    );
  });
  return { dtype, shape, data: arrayOver(dtype, bytes) } as HostTensor;
}

function encode(dtype: DType, values: readonly number[], start: number): Uint8Array {
  try {
    return bytesOf(hostTensor(dtype, [values.length], values).data);
  } catch (error) {
    const { detail } = error as { detail: string };
    throw wrong(detail.replace(/^values\[(\d+)\]/, (_, at) => `element ${start + Number(at)}`));
  }
}

/** Makes a tensor of the binary extension's bytes, which are little-endian and unpadded. */
export function* tensorFromBytes(type: Stated, bytes: Buffer): Steps<AnyTensor> {
  const { dtype, shape } = type;
  const count = elementCount(shape);
  if (dtype === 'string') return { dtype, shape, data: yield* readStrings(bytes, count) };
  const expected = byteLengthOf(dtype, count);
  if (bytes.length !== expected) {
    throw wrong(`${formatType(type)} takes ${expected} bytes, but it has ${bytes.length}.`);
  }
  // The JSON before them may have any length, so the bytes are seldom aligned.
  const aligned = allocateBytes(expected);
  yield* inSlices(expected, SLICE_BYTES / 4, (start, end) => {
    const slice = bytes.subarray(start, end);
    if (dtype === 'bool' && slice.some((byte) => byte > 1)) throw wrong('a BOOL must be 0 or 1.');
    aligned.set(slice, start);
  });
  return { dtype, shape, data: arrayOver(dtype, aligned) } as HostTensor;
}

function* readStrings(bytes: Buffer, count: number): Steps<string[]> {
  if (count > MAX_STRINGS) throw wrong(`it has ${count} strings, but may have ${MAX_STRINGS}.`);
  const strings: string[] = [];
  let at = 0;
  while (strings.length < count) {
    yield;
    const start = at + LENGTH_BYTES;
    at = start + (start <= bytes.length ? bytes.readUInt32LE(at) : 0);
    if (at > bytes.length)
      throw wrong(`its bytes end within string ${strings.length} of ${count}.`);
    strings.push(decodeUtf8(bytes.subarray(start, at), `string ${strings.length}`));
  }
  if (at < bytes.length) throw wrong(`${bytes.length - at} bytes follow its ${count} strings.`);
  return strings;
}

export function decodeUtf8(bytes: Uint8Array, subject: string): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw wrong(`${subject} is not UTF-8.`);
  }
}
