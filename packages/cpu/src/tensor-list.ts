import type { DriverTensor } from '@tensorport/core/backend';
import type { BufferHandle, TensorList } from './addon.js';

/** A new typed array costs more than the rest of a small run's arguments, so all calls share one. */
let shared = new Float64Array(256);

/** The tensors as the addon takes them. The list lasts until the next call. */
export function listTensors(
  tensors: readonly DriverTensor<BufferHandle>[],
  reusable: readonly number[],
): TensorList {
  let length = 1;
  for (const { shape } of tensors) length += 3 + shape.length;
  if (shared.length < length) shared = new Float64Array(2 * length);
  shared[0] = tensors.length;
  // Core lists the reusable positions in order.
  for (let position = 0, at = 1, reused = 0; position < tensors.length; position++) {
    const { allocation, shape } = tensors[position] as DriverTensor<BufferHandle>;
    const isReusable = Number(reusable[reused] === position);
    reused += isReusable;
    shared[at++] = allocation;
    shared[at++] = isReusable;
    shared[at++] = shape.length;
    for (const size of shape) shared[at++] = size;
  }
  return shared;
}
