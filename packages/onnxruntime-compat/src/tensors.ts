import { types } from 'node:util';
import { type Tensor as DeviceTensor, type HostTensor, TensorportError } from '@tensorport/core';
import {
  byteLengthOf,
  checkDType,
  checkShape,
  elementCount,
  formatType,
} from '@tensorport/core/backend';
import type { HostText } from '@tensorport/onnx';
import type { Tensor } from 'onnxruntime-common';
import { wrongValue } from './errors.js';

/** An input of a run: an array of the caller's, or an earlier output that never left the device. */
export type Feed = HostTensor | DeviceTensor;

/**
 * A view of the data of `tensor`, which `subject` names in errors. It goes by fields and not by
 * class, since a program may hold several copies of onnxruntime-common.
 */
export function hostTensorOf(tensor: Tensor, subject: string): HostTensor {
  if (tensor?.location === 'none') throw new TensorportError('DISPOSED', `${subject} is disposed.`);
  // Before onnxruntime 1.17 a Tensor has no location.
  if (!tensor?.dims || !['cpu', 'cpu-pinned', undefined].includes(tensor.location)) {
    throw wrongValue(subject, 'a Tensor on the CPU', tensor);
  }
  const { type, dims, data } = tensor;
  const shape = checkShape(dims, subject);
  if (type === 'string') return { dtype: type, shape, data } as unknown as HostTensor;
  if (!types.isTypedArray(data)) throw wrongValue(`the data of ${subject}`, 'a typed array', data);
  const used = startOf(data, byteLengthOf(checkDType(type, subject), elementCount(shape)));
  return { dtype: type, shape, data: type === 'float16' ? bitsOf(used) : used } as HostTensor;
}

/** onnxruntime-node takes an array that is longer than the dims ask for. */
function startOf(data: NodeJS.TypedArray, byteLength: number): NodeJS.TypedArray {
  return data.byteLength > byteLength
    ? data.subarray(0, byteLength / data.BYTES_PER_ELEMENT)
    : data;
}

/** Writes `output` into a preallocated Tensor. */
export async function fill(target: Tensor, output: DeviceTensor, subject: string): Promise<void> {
  await output.read({ into: dataToFill(target, output, subject) });
}

/** The array of a preallocated Tensor, which must have the type of `output`. */
export function dataToFill(
  target: Tensor,
  output: DeviceTensor | HostText,
  subject: string,
): HostTensor['data'] {
  const host = hostTensorOf(target, subject);
  const [expected, given] = [formatType(output), formatType(host)];
  if (given === expected) return host.data;
  throw new TensorportError('INVALID_ARGUMENT', `${subject} must be ${expected}, but is ${given}.`);
}

/** Where Node has a Float16Array, a float16 Tensor holds one. */
function bitsOf(data: NodeJS.TypedArray): NodeJS.TypedArray {
  const isHalves = Object.prototype.toString.call(data) === '[object Float16Array]';
  if (!isHalves) return data;
  return new Uint16Array(data.buffer, data.byteOffset, data.length);
}
