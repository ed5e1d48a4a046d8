import type { Device, MemoryStats } from '@tensorport/core';
import type { DriverDevice } from '@tensorport/core/backend';
import type { Addon, NativeClient, NativeDescription } from './addon.js';
import type { PjrtClient } from './client.js';
import type { PjrtAttributes } from './named-values.js';

/**
 * A space that tensors can lie in.
 * @public
 */
export interface PjrtMemory {
  readonly id: number;
  /** Such as `device` or `pinned_host`. */
  readonly kind: string;
  /** The devices that can address it. */
  readonly deviceIds: readonly number[];
}

/**
 * A device of any process.
 * @public
 */
export interface PjrtDeviceDescription {
  /** Unique among the devices of all processes. */
  readonly id: number;
  readonly kind: string;
  /** The process that can use it. */
  readonly processIndex: number;
  readonly attributes: PjrtAttributes;
}

/**
 * What a plugin's allocator counts, scratch space included.
 * @public
 */
export interface PjrtAllocatorStats {
  readonly bytesInUse: number;
  readonly peakBytesInUse?: number;
  readonly allocations?: number;
  readonly largestAllocationBytes?: number;
  readonly bytesLimit?: number;
  readonly bytesReserved?: number;
  readonly peakBytesReserved?: number;
  readonly bytesReservableLimit?: number;
  readonly largestFreeBlockBytes?: number;
  readonly poolBytes?: number;
  readonly peakPoolBytes?: number;
}

/**
 * A device that this process can use.
 * @public
 */
export interface PjrtDevice extends Device, PjrtDeviceDescription {
  readonly client: PjrtClient;
  /** The host's number for it, such as a CUDA ordinal, if it has one. */
  readonly localHardwareId: number | undefined;
  readonly memories: readonly PjrtMemory[];
  /** Undefined if the plugin does not describe its memories. */
  readonly defaultMemory: PjrtMemory | undefined;
  /** `runtime` is there if the plugin keeps statistics. The CPU plugin does not. */
  memoryStats(): MemoryStats & { readonly runtime?: PjrtAllocatorStats };
}

/**
 * The hardware of all processes, as the compiler sees it.
 * @public
 */
export interface PjrtTopology {
  readonly platform: string;
  readonly platformVersion: string;
  readonly devices: readonly PjrtDeviceDescription[];
  readonly attributes: PjrtAttributes;
  /** In the plugin's own format, if it has one. */
  readonly serialized?: Uint8Array;
}

const NO_ATTRIBUTES: PjrtAttributes = Object.freeze({});

export function describeDevice(device: NativeDescription): PjrtDeviceDescription {
  const { id, kind, processIndex = 0, attributes = NO_ATTRIBUTES } = device;
  return Object.freeze({ id, kind, processIndex, attributes });
}

export function topologyOf({ topology }: NativeClient): PjrtTopology | undefined {
  if (!topology) return undefined;
  const devices = Object.freeze(topology.devices.map(describeDevice));
  return Object.freeze({ attributes: NO_ATTRIBUTES, ...topology, devices });
}

/** Freezes the client's memories in place, so that it and its devices share the same objects. */
export function memoriesOf({ memories = [] }: NativeClient): readonly PjrtMemory[] {
  for (const memory of memories) Object.freeze(Object.freeze(memory).deviceIds);
  return Object.freeze(memories);
}

/** The addressable devices, in the form from which core makes each `PjrtDevice`. */
export function driverDevicesOf(addon: Addon, client: NativeClient): DriverDevice[] {
  const { handle, hasHostMemory } = client;
  const all = memoriesOf(client);
  return client.devices.map((device, position) => {
    const { id, kind, localHardwareId = -1, defaultMemoryId } = device;
    const memories = Object.freeze(all.filter(({ deviceIds }) => deviceIds.includes(id)));
    const members = {
      ...describeDevice(device),
      localHardwareId: localHardwareId < 0 ? undefined : localHardwareId,
      memories,
      defaultMemory: memories.find((memory) => memory.id === defaultMemoryId),
    };
    const runtimeStats = () => addon.memoryStats(handle, position);
    const bytesLimit = runtimeStats()?.bytesLimit;
    return { id, kind, hasHostMemory, bytesLimit, members, runtimeStats };
  });
}
