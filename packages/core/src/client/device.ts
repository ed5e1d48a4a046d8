import type { Client, Device, MemoryStats } from '../api.js';
import type { Job } from '../budget/waiting.js';
import type { DriverDevice } from '../driver.js';
import { invalidArgument } from '../errors.js';
import { tooLarge } from '../host/memory-limit.js';
import type { Connection } from './connection.js';
import { Usage } from './usage.js';

/** A device as core sees it: the public object, its place in the driver and what it holds. */
export class Place {
  static readonly #byDevice = new WeakMap<object, Place>();

  readonly device: Device;
  readonly usage = new Usage();

  constructor(
    client: Client,
    readonly connection: Connection,
    readonly index: number,
    readonly description: DriverDevice,
  ) {
    const { id, kind, members } = description;
    this.device = Object.freeze({ ...members, id, kind, client, memoryStats: () => this.#stats() });
    Place.#byDevice.set(this.device, this);
  }

  static of(device: unknown): Place {
    const place = Place.#byDevice.get(device as object);
    if (!place) throw invalidArgument('device', "one of a client's devices", device);
    return place;
  }

  /** Throws if no amount of freeing would make room. Only the host grants more than it has. */
  checkRoom(byteLength: number, subject: string): void {
    const limit = this.connection.memoryLimit;
    if (byteLength > limit && this.description.hasHostMemory) {
      throw tooLarge(byteLength, subject, limit);
    }
  }

  /** Work that takes this many bytes here, if that is host memory. Any other is its driver's to refuse. */
  job(byteLength: number, subject: string, spareBytes = 0): Job | undefined {
    if (!this.description.hasHostMemory) return undefined;
    const limit = this.connection.memoryLimit;
    return { byteLength, limit, subject, spareBytes, goesFirst: false };
  }

  toString(): string {
    return `${this.device.kind}:${this.device.id}`;
  }

  #stats(): MemoryStats {
    this.connection.activity.check();
    const { bytesLimit } = this.description;
    const runtime = this.description.runtimeStats?.();
    return {
      bytesInUse: this.usage.bytesInUse,
      peakBytesInUse: this.usage.peakBytesInUse,
      ...(bytesLimit !== undefined && { bytesLimit }),
      ...(runtime && { runtime }),
    };
  }
}
