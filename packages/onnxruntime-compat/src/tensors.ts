import { type Tensor as DeviceTensor, type HostTensor, TensorportError } from '@tensorport/core';
import { checkShape, formatType, invalidArgument } from '@tensorport/core/backend';
import type { Tensor } from 'onnxruntime-common';

/** An input of a run: an array of the caller's, or an earlier output that never left the device. */
export type Feed = HostTensor | DeviceTensor;

/**
 * A view of the data of `tensor`, which `subject` names in errors. It goes by fields and not by
 * class, since a program may hold several copies of onnxruntime-common.
 */
export function hostTensorOf(tensor: Tensor, subject: string): HostTensor {
  if (tensor?.location === 'none') throw new TensorportError('DISPOSED', `${subject} is disposed.`);
  if (tensor?.location !== 'cpu' && tensor?.location !== 'cpu-pinned') {
    throw invalidArgument(subject, 'a Tensor on the CPU', tensor);
  }
  const { type, dims, data } = tensor;
  const shape = checkShape(dims, subject);
  return { dtype: type, shape, data: type === 'float16' ? bitsOf(data) : data } as HostTensor;
}

/** Writes `output` into a preallocated Tensor. */
export async function fill(target: Tensor, output: DeviceTensor, subject: string): Promise<void> {
  const host = hostTensorOf(target, subject);
  const [expected, given] = [formatType(output), formatType(host)];
  if (given !== expected) {
    const detail = `${subject} must be ${expected}, but is ${given}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  await output.read({ into: host.data });
}

/** Where Node has a Float16Array, a float16 Tensor holds one. */
function bitsOf(data: Tensor.DataType): Tensor.DataType {
  const isHalves = Object.prototype.toString.call(data) === '[object Float16Array]';
  if (!isHalves || Array.isArray(data)) return data;
  return new Uint16Array(data.buffer, data.byteOffset, data.length);
}
