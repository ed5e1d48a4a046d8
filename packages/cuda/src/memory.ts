import {
  byteLengthOf,
  type Draft,
  elementCount,
  type Lease,
  leaseOf,
  type MemoryDriver,
  type TensorType,
} from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type { Gpu } from './gpu.js';
import { pinnedBehind } from './pinned.js';
import { Allocation, type Stream } from './stream.js';

/** What CUDA gives every allocation, and so what kernels and TensorRT count on. */
const ALIGNMENT = 256;

/** By a lease's handle. Sharing the allocation, and not just its address, keeps its uses ordered. */
const lent = new WeakMap<object, Allocation>();

function sizeOf({ dtype, shape }: TensorType): number {
  return byteLengthOf(dtype, elementCount(shape));
}

/** The tensors and buffers of a client's GPUs. */
export class CudaMemoryDriver implements MemoryDriver<Allocation> {
  readonly narrowLayout = 'packed';
  readonly #gpus: readonly Gpu[];

  constructor(gpus: readonly Gpu[]) {
    this.#gpus = gpus;
  }

  upload(device: number, _: TensorType, bytes: Uint8Array): Allocation {
    const { uploads } = this.#at(device);
    return uploads
      .allocate(bytes.length)
      .filledBy(({ handle }) => openAddon().upload(uploads.handle, handle, 0, bytes));
  }

  allocate(device: number, type: TensorType, byteLength: number): Draft<Allocation> {
    let staging: number | undefined;
    return {
      write(at, bytes) {
        staging ??= openAddon().createStaging(byteLength);
        openAddon().writeStaging(staging, at, bytes);
      },
      finish: async () => {
        if (staging === undefined) return zeros(this.#at(device), byteLength);
        const lease = leaseOf(openAddon(), openAddon().lendStaging(staging));
        try {
          return this.copyLease(device, type, lease, 0) as Promise<Allocation>;
        } finally {
          lease.release();
          openAddon().release(staging);
        }
      },
      discard() {
        if (staging !== undefined) openAddon().release(staging);
      },
    };
  }

  download(allocation: Allocation, byteOffset: number, byteLength: number): Promise<Uint8Array> {
    return download(this.#holding(allocation), allocation, byteOffset, byteLength);
  }

  downloadSync(allocation: Allocation, byteOffset: number, target: Uint8Array): void {
    this.#holding(allocation).withStreamSync((stream) =>
      openAddon().downloadSync(stream.handle, allocation.handle, byteOffset, target),
    );
  }

  release(allocation: Allocation): void {
    allocation.free();
  }

  ready(allocation: Allocation): Promise<void> {
    return this.#holding(allocation).withStream((stream) => {
      stream.use([allocation]);
      return stream.finish();
    });
  }

  share(_: number, foreign: Allocation): Allocation {
    return foreign.slice(0, foreign.byteLength);
  }

  exportLease(allocation: Allocation): Lease {
    const handle = openAddon().lendRegion(allocation.handle);
    lent.set(handle, allocation);
    return leaseOf(openAddon(), handle);
  }

  importLease(device: number, type: TensorType, lease: Lease, at: number): Allocation | undefined {
    const source = lent.get(lease.handle);
    const { addressSpace, uploads } = this.#at(device);
    if (source?.addressSpace !== addressSpace) return undefined;
    if (at % ALIGNMENT === 0) return source.slice(at, sizeOf(type));
    return uploads.copyOf(source, at, sizeOf(type));
  }

  copyLease(
    device: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): Promise<Allocation> | undefined {
    if (!openAddon().isHostLease(lease.handle)) return undefined;
    // The lease ends when this returns, so the copy cannot wait its turn for a stream.
    const gpu = this.#at(device);
    return gpu.withStreamNow((stream) => copyFromHost(gpu, stream, lease, at, sizeOf(type)));
  }

  #at(device: number): Gpu {
    return this.#gpus[device] as Gpu;
  }

  #holding({ addressSpace }: Allocation): Gpu {
    return this.#gpus.find((gpu) => gpu.addressSpace === addressSpace) as Gpu;
  }
}

/** Copies a range into new host memory, on a stream that nothing else holds up. */
export function download(
  gpu: Gpu,
  { handle }: Allocation,
  byteOffset: number,
  byteLength: number,
): Promise<Uint8Array> {
  return gpu.withStream((stream) =>
    openAddon().download(stream.handle, handle, byteOffset, byteLength),
  );
}

async function zeros(gpu: Gpu, byteLength: number): Promise<Allocation> {
  const handle = await gpu.withStream((stream) =>
    openAddon().allocateZeros(gpu.native.handle, stream.handle, byteLength),
  );
  return new Allocation(handle, gpu.addressSpace, byteLength);
}

async function copyFromHost(
  gpu: Gpu,
  stream: Stream,
  lease: Lease,
  at: number,
  byteLength: number,
): Promise<Allocation> {
  const pinned = pinnedBehind(lease.handle, stream);
  if (!pinned) {
    const request = [gpu.native.handle, stream.handle, byteLength] as const;
    const handle = await openAddon().uploadLease(...request, lease.handle, at);
    return new Allocation(handle, gpu.addressSpace, byteLength);
  }
  const target = stream.allocate(byteLength);
  try {
    openAddon().uploadPinned(stream.handle, pinned, at, target.handle, 0, byteLength);
    await stream.finish();
    return target;
  } catch (error) {
    target.free();
    throw error;
  }
}
