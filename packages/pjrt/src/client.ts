import {
  type AbortOptions,
  type DType,
  type HostTensor,
  type Tensor,
  TensorportError,
} from '@tensorport/core';
import {
  adoptTensor,
  allocationOf,
  type Driver,
  DriverClient,
  invalidArgument,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, NativeClient } from './addon.js';
import type {
  PjrtClient,
  PjrtDevice,
  PjrtDeviceDescription,
  PjrtExecutable,
  PjrtMemory,
  PjrtPlaceOptions,
  PjrtTopology,
} from './api.js';
import { describeDevice, memoriesOf, topologyOf } from './devices.js';
import { checkCounts } from './placement.js';
import type { Plugin } from './plugin.js';

/** Core's client, with what only PJRT has. */
export class PjrtDriverClient extends DriverClient<PjrtExecutable> implements PjrtClient {
  declare readonly devices: readonly PjrtDevice[];
  readonly plugin: PjrtClient['plugin'];
  readonly platformVersion: string;
  readonly processIndex: number;
  readonly allDevices: PjrtClient['allDevices'];
  readonly memories: readonly PjrtMemory[];
  readonly topology: PjrtTopology | undefined;
  readonly #addon: Addon;
  readonly #native: NativeClient;

  constructor(addon: Addon, plugin: Plugin, native: NativeClient, driver: Driver) {
    super(driver);
    this.#addon = addon;
    this.#native = native;
    const { path, apiVersion, attributes } = plugin;
    this.plugin = Object.freeze({ path, apiVersion, attributes });
    this.platformVersion = native.platformVersion;
    this.processIndex = native.processIndex ?? 0;
    this.allDevices = allDevicesOf(native, this);
    this.memories = memoriesOf(native);
    this.topology = topologyOf(native);
  }

  lookupDevice(id: number): PjrtDevice | PjrtDeviceDescription {
    return lookup(this.allDevices, 'id', id);
  }

  lookupAddressableDevice(localHardwareId: number): PjrtDevice {
    return lookup(this.devices, 'localHardwareId', localHardwareId);
  }

  defaultDeviceAssignment(replicas: number, partitions = 1): number[][] {
    checkCounts(replicas, partitions, this.allDevices.length);
    const ids = this.#addon.defaultDeviceAssignment(this.#native.handle, replicas, partitions);
    return Array.from({ length: replicas }, () => ids.splice(0, partitions));
  }

  override async tensor<D extends DType>(
    host: HostTensor<D>,
    options?: PjrtPlaceOptions,
  ): Promise<Tensor<D>> {
    const memory = options?.memory;
    if (memory === undefined) return super.tensor(host, options);
    const device = this.#deviceWith(memory, options?.device);
    if (memory === device.defaultMemory) return super.tensor(host, { ...options, device });
    if (options?.copy === 'never') {
      throw invalidArgument(
        `copy, for the memory ${memory.kind},`,
        "'always' or 'if-needed'",
        'never',
      );
    }
    using placed = await super.tensor(host, { ...options, device });
    return await this.copyToMemory(placed, memory, options);
  }

  memoryOf(tensor: Tensor): PjrtMemory {
    const id = this.#addon.memoryId(allocationOf(tensor, this).allocation as BufferHandle);
    return this.memories.find((memory) => memory.id === id) as PjrtMemory;
  }

  copyToMemory<D extends DType>(
    tensor: Tensor<D>,
    memory: PjrtMemory,
    options?: AbortOptions,
  ): Promise<Tensor<D>> {
    return this.perform(options, async () => {
      const device = this.#deviceWith(memory);
      if (this.memoryOf(tensor) === memory) return tensor.clone();
      using held = tensor.clone();
      const source = allocationOf(held, this);
      const allocation = await this.#addon.copyToMemory(
        source.allocation as BufferHandle,
        memory.id,
      );
      return adoptTensor(device, { ...source, allocation }, { shape: held.shape }) as Tensor<D>;
    });
  }

  /** A device that addresses `memory`, which must be `wanted` if that is given. */
  #deviceWith(memory: PjrtMemory, wanted?: unknown): PjrtDevice {
    const devices = this.devices.filter((device) => wanted === undefined || device === wanted);
    const device = devices.find(({ memories }) => memories.includes(memory));
    if (device) return device;
    throw invalidArgument(
      'memory',
      `one of the ${wanted ? 'device' : 'client'}'s memories`,
      memory,
    );
  }
}

function allDevicesOf(native: NativeClient, { devices }: PjrtClient): PjrtClient['allDevices'] {
  const own = new Map(devices.map((device) => [device.id, device]));
  return Object.freeze(native.allDevices.map((one) => own.get(one.id) ?? describeDevice(one)));
}

function lookup<D>(devices: readonly D[], key: keyof D & string, value: number): D {
  if (!Number.isInteger(value)) throw invalidArgument(key, 'an integer', value);
  const found = devices.find((device) => device[key] === value);
  if (found) return found;
  const known = devices.map((device) => device[key] ?? 'none').join(', ');
  throw new TensorportError('NOT_FOUND', `no device has the ${key} ${value}. They have: ${known}.`);
}
