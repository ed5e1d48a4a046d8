import type { Client, HostTensor, Tensor } from '@tensorport/core';
import { arrayOver, DTYPES, storageOf } from '@tensorport/core/backend';
import type { Weight } from '../ir/value.js';

/** Puts a weight on the device. If that takes a copy, its own bytes leave resident memory. */
export async function placeWeight(client: Client, weight: Weight): Promise<Tensor> {
  const tensor = await toDevice(client, weight);
  if (!storageOf(tensor, 'the weight')?.isAliased) void weight.evict?.();
  return tensor;
}

async function toDevice(client: Client, { dtype, shape, bytes }: Weight): Promise<Tensor> {
  const options = { copy: 'if-needed' } as const;
  if (bytes.byteOffset % DTYPES[dtype].array.BYTES_PER_ELEMENT === 0) {
    return client.tensor({ dtype, shape, data: arrayOver(dtype, bytes) } as HostTensor, options);
  }
  // No typed array can start here, so the bytes go to the device as they are.
  using buffer = await client.buffer(bytes, options);
  return await buffer.toTensor(dtype, shape);
}
