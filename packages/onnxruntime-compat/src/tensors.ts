import { type Tensor as DeviceTensor, type HostTensor, TensorportError } from '@tensorport/core';
import { checkShape, formatType, invalidArgument } from '@tensorport/core/backend';
import { Tensor } from 'onnxruntime-common';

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

/** As in onnxruntime-node, the result has data of its own even if `target` is filled too. */
export async function readOutput(
  output: DeviceTensor,
  target: Tensor | null | undefined,
  subject: string,
): Promise<Tensor> {
  if (target) await fill(hostTensorOf(target, subject), output, subject);
  return new Tensor(output.dtype as Tensor.Type, await output.read(), [...output.shape]);
}

async function fill(target: HostTensor, output: DeviceTensor, subject: string): Promise<void> {
  const [expected, given] = [formatType(output), formatType(target)];
  if (given !== expected) {
    const detail = `${subject} must be ${expected}, but is ${given}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  await output.read({ into: target.data });
}

/** Where Node has a Float16Array, a float16 Tensor holds one. */
function bitsOf(data: Tensor.DataType): Tensor.DataType {
  const isHalves = Object.prototype.toString.call(data) === '[object Float16Array]';
  if (!isHalves || Array.isArray(data)) return data;
  return new Uint16Array(data.buffer, data.byteOffset, data.length);
}
