import {
  type AbortOptions,
  type Client,
  type DType,
  type HostTensor,
  type LoadExecutableOptions,
  type PlaceOptions,
  type Program,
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
import type { PjrtCompileOptions, PjrtExecutable } from './api.js';
import {
  describeDevice,
  memoriesOf,
  type PjrtDevice,
  type PjrtDeviceDescription,
  type PjrtMemory,
  type PjrtTopology,
  topologyOf,
} from './devices.js';
import type { PjrtAttributes } from './named-values.js';
import { checkCounts } from './placement.js';
import type { Plugin } from './plugin.js';

/**
 * Where host data is put.
 * @public
 */
export interface PjrtPlaceOptions extends PlaceOptions {
  /** One of the client's `memories`. Default: the device's `defaultMemory`. */
  readonly memory?: PjrtMemory;
}

/**
 * A client of one PJRT plugin.
 * @public
 */
export interface PjrtClient extends Client {
  /** The plugin that it runs on. */
  readonly plugin: {
    readonly path: string;
    /** The version of the PJRT C API, such as `0.81`. */
    readonly apiVersion: string;
    readonly attributes: PjrtAttributes;
  };
  readonly platformVersion: string;
  /** This process's place among those of a job, from 0. */
  readonly processIndex: number;
  readonly devices: readonly PjrtDevice[];
  /** The devices of all processes. This one's are the same objects as in `devices`. */
  readonly allDevices: readonly (PjrtDevice | PjrtDeviceDescription)[];
  /** The memories that this process can address. */
  readonly memories: readonly PjrtMemory[];
  /** Undefined if the plugin does not describe it. */
  readonly topology: PjrtTopology | undefined;
  /** The one of `allDevices` that has this id. Throws `NOT_FOUND` if there is none. */
  lookupDevice(id: number): PjrtDevice | PjrtDeviceDescription;
  /** The one of `devices` that has this `localHardwareId`. Throws `NOT_FOUND` if there is none. */
  lookupAddressableDevice(localHardwareId: number): PjrtDevice;
  /** The ids of the devices that the plugin would choose, by replica and then by partition. */
  defaultDeviceAssignment(replicas: number, partitions?: number): number[][];
  tensor<D extends DType>(host: HostTensor<D>, options?: PjrtPlaceOptions): Promise<Tensor<D>>;
  /** The memory that one of this client's tensors is in. */
  memoryOf(tensor: Tensor): PjrtMemory;
  /** The same values in one of `memories`. The plugin copies them, unless they are there already. */
  copyToMemory<D extends DType>(
    tensor: Tensor<D>,
    memory: PjrtMemory,
    options?: AbortOptions,
  ): Promise<Tensor<D>>;
  compile(program: Program, options?: PjrtCompileOptions): Promise<PjrtExecutable>;
  loadExecutable(serialized: Uint8Array, options?: LoadExecutableOptions): Promise<PjrtExecutable>;
}

/** Core's client, with what only PJRT has. */
export class PluginClient extends DriverClient<PjrtExecutable> implements PjrtClient {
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
