import type { Client, Device, MemoryStats } from '../api.js';
import type { DriverDevice } from '../driver.js';
import { invalidArgument } from '../errors.js';
import { checkFitsMemory } from '../host/memory-limit.js';
import type { Connection } from './connection.js';

/** A device as core sees it: the public object, its place in the driver and what it holds. */
export class Place {
  static readonly #byDevice = new WeakMap<object, Place>();

  readonly device: Device;
  readonly usage = { bytesInUse: 0, peakBytesInUse: 0 };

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
    if (this.description.hasHostMemory) checkFitsMemory(byteLength, subject);
  }

  toString(): string {
    return `${this.device.kind}:${this.device.id}`;
  }

  #stats(): MemoryStats {
    this.connection.activity.check();
    const { bytesLimit } = this.description;
    const runtime = this.description.runtimeStats?.();
    return {
      ...this.usage,
      ...(bytesLimit !== undefined && { bytesLimit }),
      ...(runtime && { runtime }),
    };
  }
}
