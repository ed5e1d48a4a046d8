import type { Client, Tensor } from '@tensorport/core';
import { DTYPES, storageOf } from '@tensorport/core/backend';
import type { Weight } from '../ir/value.js';
import { upload } from '../upload.js';

/** Puts a weight on the device. If that takes a copy, its own bytes leave resident memory. */
export async function placeWeight(client: Client, weight: Weight): Promise<Tensor> {
  const tensor = await toDevice(client, weight);
  if (!storageOf(tensor, 'the weight')?.isAliased) void weight.evict?.();
  return tensor;
}

async function toDevice(client: Client, { dtype, shape, bytes }: Weight): Promise<Tensor> {
  if (bytes.byteOffset % DTYPES[dtype].array.BYTES_PER_ELEMENT === 0) {
    return upload(client, dtype, shape, bytes);
  }
  // No typed array can start here, so the bytes go to the device as they are.
  using buffer = await client.buffer(bytes, { copy: 'if-needed' });
  return await buffer.toTensor(dtype, shape);
}
