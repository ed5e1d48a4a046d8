import { type DeviceHandle, openAddon, type RegionHandle, type StreamHandle } from './addon.js';

/**
 * Memory on a GPU, which remembers the streams that use it.
 * @public
 */
export class Allocation {
  /** @internal */
  readonly handle: RegionHandle;

  /** @internal */
  constructor(
    handle: RegionHandle,
    readonly addressSpace: string,
    readonly byteLength: number,
  ) {
    this.handle = handle;
  }

  /** Aligned to 256 bytes, and 0 if nothing was allocated. */
  get pointer(): bigint {
    return openAddon().pointer(this.handle);
  }

  /** Another allocation over some of the same memory, which is freed on its own. @internal */
  slice(byteOffset: number, byteLength: number): Allocation {
    const handle = openAddon().slice(this.handle, byteOffset, byteLength);
    return new Allocation(handle, this.addressSpace, byteLength);
  }

  /** Frees it after the work that uses it. It never waits, and must be called only once. */
  free(): void {
    openAddon().free(this.handle);
  }

  /** Frees it if `fill` throws, and otherwise returns it. @internal */
  filledBy(fill: (allocation: Allocation) => void): Allocation {
    try {
      fill(this);
      return this;
    } catch (error) {
      this.free();
      throw error;
    }
  }
}

/**
 * A CUDA stream, with a thread of its own that waits for it.
 * @public
 */
export class Stream {
  /** @internal */
  readonly handle: StreamHandle;
  readonly #device: DeviceHandle;

  /** @internal */
  constructor(
    device: DeviceHandle,
    readonly addressSpace: string,
  ) {
    this.#device = device;
    this.handle = openAddon().createStream(device);
  }

  /** The `CUstream`. */
  get pointer(): bigint {
    return openAddon().streamPointer(this.handle);
  }

  /** Uninitialized memory, which this stream's later work may use. */
  allocate(byteLength: number): Allocation {
    const handle = openAddon().allocate(this.#device, this.handle, byteLength);
    return new Allocation(handle, this.addressSpace, byteLength);
  }

  /** A new allocation that starts with a copy of part of `source`. @internal */
  copyOf(source: Allocation, byteOffset: number, byteLength: number): Allocation {
    return this.allocate(byteLength).filledBy(({ handle }) =>
      openAddon().copy(this.handle, source.handle, byteOffset, handle, 0, byteLength),
    );
  }

  /** A new allocation of zeros. @internal */
  zeros(byteLength: number): Allocation {
    return this.allocate(byteLength).filledBy(({ handle }) =>
      openAddon().zero(this.handle, handle),
    );
  }

  /** For work queued through `pointer`: orders the stream after the writes to what it reads. */
  use(reads: readonly Allocation[]): void {
    openAddon().use(
      this.handle,
      reads.map(({ handle }) => handle),
    );
  }

  /** Resolves when the work queued so far is done, and rejects if the device has faulted. */
  async finish(): Promise<void> {
    await openAddon().finish(this.handle);
  }

  /** Like `finish`, but blocks. */
  finishSync(): void {
    openAddon().finishSync(this.handle);
  }
}
