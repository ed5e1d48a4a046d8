import type {
  AbortOptions,
  Client,
  ClientOptions,
  CompileOptions,
  Device,
  DType,
  Executable,
  HostTensor,
  LoadExecutableOptions,
  MemoryStats,
  PlaceOptions,
  Program,
  Tensor,
} from '@tensorport/core';
import type { KeyValueStore } from './store.js';

/**
 * What a plugin says of itself or a device. An integer too large for a number is a bigint.
 * @public
 */
export type PjrtAttributes = Readonly<
  Record<string, string | number | bigint | boolean | readonly (number | bigint)[]>
>;

/**
 * The value of a plugin's option. A whole number is an integer, unless it is written `{ float: 1 }`.
 * @public
 */
export type PjrtOptionValue = PjrtAttributes[string] | { readonly float: number };

/**
 * The options of a PJRT client.
 * @public
 */
export interface PjrtClientOptions extends ClientOptions {
  /**
   * A PJRT plugin, which is trusted as code: a path, a file URL, or a name such as `cpu`, `cuda` or
   * `tpu`. Default: `cuda` if it is installed and has a device, and otherwise `cpu`.
   */
  readonly plugin?: string | URL;
  /**
   * How many devices a CPU plugin shows. They share its threads, of which there are at least as
   * many. Default: 1.
   */
  readonly cpuDevices?: number;
  /** Which build of the fused CPU kernels to offer. Default: the best that this CPU can run. */
  readonly kernels?: 'avx512' | 'avx2' | 'baseline' | 'none';
  /** The plugin's own options, by its own names, such as `{ memory_fraction: 0.5 }`. */
  readonly createOptions?: Readonly<Record<string, PjrtOptionValue | undefined>>;
  /** Where the plugin meets the other processes of a job. */
  readonly store?: KeyValueStore;
  /** How long the store's `put` and `tryGet` may take. The plugin limits `get`. Default: 60,000. */
  readonly storeTimeoutMs?: number;
}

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

/**
 * Options of compiling on PJRT.
 * @public
 */
export interface PjrtCompileOptions extends CompileOptions {
  /** How many copies of the program run together. Default: that of `deviceAssignment`, or 1. */
  readonly replicas?: number;
  /** How many devices each replica is split over. Default: that of `deviceAssignment`, or 1. */
  readonly partitions?: number;
  /** Whether XLA splits the program by its shardings. Default: if there are several partitions. */
  readonly spmd?: boolean;
  /** Whether Shardy propagates the shardings, or GSPMD. Default: if the program uses Shardy. */
  readonly shardy?: boolean;
  /**
   * Device ids by replica, then partition. Default: the client's default assignment, except that a
   * program for one device runs wherever its inputs are.
   */
  readonly deviceAssignment?: readonly (readonly number[])[];
  /** Values for XLA's debug options, such as `xla_cpu_enable_fast_math`. */
  readonly overrides?: Readonly<Record<string, string | number | boolean>>;
}

/**
 * What the compiler expects a run to need on each device.
 * @public
 */
export interface ExecutableMemoryStats {
  readonly codeBytes: number;
  readonly argumentBytes: number;
  readonly outputBytes: number;
  /** The part of the outputs that reuses donated arguments. */
  readonly aliasedBytes: number;
  readonly temporaryBytes: number;
  /** 0 where the plugin does not say. */
  readonly peakBytes: number;
}

/**
 * A program compiled by a PJRT plugin. Its `inputs` and `outputs` are those of one device's shard.
 * @public
 */
export interface PjrtExecutable extends Executable {
  readonly replicas: number;
  readonly partitions: number;
  /** The plugin's, which is the same for the same program and options. Undefined if it has none. */
  readonly fingerprint: string | undefined;
  /** The compiler's estimates, such as `flops` and `bytes accessed`. */
  costAnalysis(options?: AbortOptions): Promise<Record<string, number>>;
  memoryStats(options?: AbortOptions): Promise<ExecutableMemoryStats>;
  /**
   * The plugin's own form, for the format `pjrt-executable` and for other PJRT clients. Unlike
   * `serialize` it has no checksum, and loading damaged bytes can end the process.
   */
  serializeRaw(options?: AbortOptions): Promise<Uint8Array>;
}
