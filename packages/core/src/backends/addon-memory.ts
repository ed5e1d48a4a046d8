import type { Draft, Lease, MemoryDriver } from '../driver.js';
import type { TensorType } from '../shape.js';

/**
 * What `tensorport::bindStaging` adds to an addon.
 * @public
 */
export interface StagingAddon {
  release(handle: number): void;
  /** Resolves when what was released has been freed, unless a lease still holds it. */
  disposalsDone(): Promise<void>;
  /** Zeroed host memory. */
  createStaging(byteLength: number): number;
  writeStaging(staging: number, byteOffset: number, bytes: Uint8Array): void;
  /** The memory must not be written again. */
  lendStaging(staging: number): object;
  releaseLease(lease: object): void;
}

/**
 * What `AddonMemory` needs of an addon whose allocations are handles of the type `A`.
 * @public
 */
export interface MemoryAddon<A extends number> extends StagingAddon {
  download(allocation: A, byteOffset: number, byteLength: number): Promise<Uint8Array>;
  downloadSync(allocation: A, byteOffset: number, target: Uint8Array): void;
  exportLease(allocation: A): object | undefined;
}

/**
 * A lease over a handle that `addon` made.
 * @public
 */
export function leaseOf(addon: Pick<StagingAddon, 'releaseLease'>, handle: object): Lease {
  return { handle, release: () => addon.releaseLease(handle) };
}

/**
 * The part of a memory driver that is the same for every addon. A draft is filled in host memory,
 * which the device then borrows or copies.
 * @public
 */
export abstract class AddonMemory<A extends number> implements MemoryDriver<A> {
  abstract readonly narrowLayout: MemoryDriver<A>['narrowLayout'];
  readonly #addon: MemoryAddon<A>;

  constructor(addon: MemoryAddon<A>) {
    this.#addon = addon;
  }

  abstract upload(device: number, type: TensorType, bytes: Uint8Array): A;
  abstract importLease(device: number, type: TensorType, lease: Lease, at: number): A | undefined;
  /** It must take host memory that `importLease` does not. */
  abstract copyLease(
    device: number,
    type: TensorType,
    lease: Lease,
    at: number,
  ): Promise<A> | undefined;

  allocate(device: number, type: TensorType, byteLength: number): Draft<A> {
    const addon = this.#addon;
    const staging = addon.createStaging(byteLength);
    return {
      write: (byteOffset, bytes) => addon.writeStaging(staging, byteOffset, bytes),
      discard: () => addon.release(staging),
      finish: async () => {
        const lease = leaseOf(addon, addon.lendStaging(staging));
        try {
          const placement = [device, type, lease, 0] as const;
          return this.importLease(...placement) ?? (this.copyLease(...placement) as Promise<A>);
        } finally {
          lease.release();
          addon.release(staging);
        }
      },
    };
  }

  download(allocation: A, byteOffset: number, byteLength: number): Promise<Uint8Array> {
    return this.#addon.download(allocation, byteOffset, byteLength);
  }

  downloadSync(allocation: A, byteOffset: number, target: Uint8Array): void {
    this.#addon.downloadSync(allocation, byteOffset, target);
  }

  release(allocation: A): void {
    this.#addon.release(allocation);
  }

  exportLease(allocation: A): Lease | undefined {
    const handle = this.#addon.exportLease(allocation);
    return handle && leaseOf(this.#addon, handle);
  }
}
