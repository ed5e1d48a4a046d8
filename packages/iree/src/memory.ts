import { AddonMemory, type Lease, type TensorType } from '@tensorport/core/backend';
import type { Addon, BufferHandle, NativeClient, Placement } from './addon.js';
import { elementTypeOf } from './element-types.js';

/** The buffers of a client's one device. */
export class IreeMemoryDriver extends AddonMemory<BufferHandle> {
  readonly narrowLayout = 'packed';
  readonly leaseAlignment = 64;
  readonly #addon: Addon;
  readonly #client: NativeClient;

  constructor(addon: Addon, client: NativeClient) {
    super(addon);
    this.#addon = addon;
    this.#client = client;
  }

  upload(_: number, { dtype, shape }: TensorType, bytes: Uint8Array): BufferHandle {
    return this.#addon.upload(this.#client.handle, elementTypeOf(dtype), shape, bytes);
  }

  importLease(_: number, type: TensorType, lease: Lease, at: number): BufferHandle | undefined {
    return this.#addon.importLease(...this.#placement(type), lease.handle, at);
  }

  copyLease(
    _: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): Promise<BufferHandle> | undefined {
    return this.#addon.copyLease(...this.#placement(type), lease.handle, at);
  }

  #placement({ dtype, shape }: TensorType): Placement {
    return [this.#client.handle, elementTypeOf(dtype), shape];
  }
}
