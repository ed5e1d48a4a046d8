import type { Client, DType, HostTensor, Tensor } from '@tensorport/core';
import { arrayOver } from '@tensorport/core/backend';

/** The tensor may keep `bytes` as its memory. They must be aligned to an element's width. */
export function upload(
  client: Client,
  dtype: DType,
  shape: readonly number[],
  bytes: Uint8Array,
  signal?: AbortSignal,
): Promise<Tensor> {
  const host = { dtype, shape, data: arrayOver(dtype, bytes) } as HostTensor;
  return client.tensor(host, { copy: 'if-needed', signal });
}
