import { AddonMemory, type Lease, type TensorType } from '@tensorport/core/backend';
import type { Addon, BufferHandle, ClientHandle, Placement } from './addon.js';
import { ELEMENT_TYPES } from './element-types.js';

/** A client's buffers. The addon itself waits for one that is still being filled. */
export class PjrtMemoryDriver extends AddonMemory<BufferHandle> {
  readonly narrowLayout = 'one-per-byte';
  readonly leaseAlignment = 64;
  readonly #addon: Addon;
  readonly #client: ClientHandle;

  constructor(addon: Addon, client: ClientHandle) {
    super(addon);
    this.#addon = addon;
    this.#client = client;
  }

  upload(device: number, { dtype, shape }: TensorType, bytes: Uint8Array): BufferHandle {
    return this.#addon.upload(this.#client, device, ELEMENT_TYPES[dtype].pjrt, shape, bytes);
  }

  importLease(
    device: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): BufferHandle | undefined {
    return this.#addon.importLease(...this.#placement(device, type), lease.handle, at);
  }

  copyLease(
    device: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): Promise<BufferHandle> | undefined {
    return this.#addon.copyLease(...this.#placement(device, type), lease.handle, at);
  }

  copy(buffer: BufferHandle, device: number): Promise<BufferHandle> {
    return this.#addon.copyToDevice(buffer, device);
  }

  #placement(device: number, { dtype, shape }: TensorType): Placement {
    return [this.#client, device, ELEMENT_TYPES[dtype].pjrt, shape];
  }
}
