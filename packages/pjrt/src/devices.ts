import type { DriverDevice } from '@tensorport/core/backend';
import type { Addon, NativeClient, NativeDescription } from './addon.js';
import type { PjrtAttributes, PjrtDeviceDescription, PjrtMemory, PjrtTopology } from './api.js';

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
