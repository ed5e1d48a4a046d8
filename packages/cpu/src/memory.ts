import type { DType } from '@tensorport/core';
import {
  AddonMemory,
  type Draft,
  DTYPES,
  elementCount,
  type Lease,
  type TensorType,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle } from './addon.js';

/** The buffers of a client's one device. They have no type, since a run is told its inputs'. */
export class CpuMemoryDriver extends AddonMemory<BufferHandle> {
  readonly narrowLayout = 'one-per-byte';
  /** The widest element's. Narrower ones need only their own width. */
  readonly leaseAlignment = 16;
  readonly #addon: Addon;

  constructor(addon: Addon) {
    super(addon);
    this.#addon = addon;
  }

  upload(_: number, { dtype }: TensorType, bytes: Uint8Array): BufferHandle {
    return this.#addon.upload(bytes, signedBitsOf(dtype));
  }

  /** Unlike borrowed staging memory, a buffer of its own can be overwritten once it is donated. */
  override allocate(_: number, { dtype }: TensorType, byteLength: number): Draft<BufferHandle> {
    const addon = this.#addon;
    const buffer = addon.createZeros(byteLength);
    return {
      write: (byteOffset, bytes) => addon.write(buffer, byteOffset, bytes, signedBitsOf(dtype)),
      finish: async () => buffer,
      discard: () => addon.release(buffer),
    };
  }

  importLease(_: number, type: TensorType, lease: Lease, at: number): BufferHandle | undefined {
    if (signedBitsOf(type.dtype) > 0) return undefined;
    return this.#addon.importLease(lease.handle, at, storedLength(type), widthOf(type.dtype));
  }

  copyLease(
    _: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): Promise<BufferHandle> | undefined {
    return this.#addon.copyLease(lease.handle, at, storedLength(type), signedBitsOf(type.dtype));
  }
}

function widthOf(dtype: DType): number {
  return Math.ceil(DTYPES[dtype].bits / 8);
}

function storedLength({ dtype, shape }: TensorType): number {
  return elementCount(shape) * widthOf(dtype);
}

/** The bits of a signed integer that is narrower than its byte, or else 0. */
function signedBitsOf(dtype: DType): number {
  const { kind, bits } = DTYPES[dtype];
  return kind === 'signed' && bits < 8 ? bits : 0;
}
