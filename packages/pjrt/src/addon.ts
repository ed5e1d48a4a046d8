import type { DenseKernel, Kernels } from '@tensorport/core';
import { loadAddon, type MemoryAddon } from '@tensorport/core/backend';
import type {
  ExecutableMemoryStats,
  PjrtAllocatorStats,
  PjrtAttributes,
  PjrtMemory,
} from './api.js';
import type { NativeOptions } from './named-values.js';

/** The number of a native object, valid in this environment until it is released. */
type Handle<Kind extends string> = number & { readonly kind: Kind };

export type BufferHandle = Handle<'buffer'>;
export type ClientHandle = Handle<'client'>;
type ExecutableHandle = Handle<'executable'>;
type PluginHandle = Handle<'plugin'>;
export type StoreHandle = Handle<'store'>;

/** A plugin's call to its store. Only `put` has a value, and only `get` a timeout. */
export type StoreRequest = [
  id: number,
  method: 'get' | 'tryGet' | 'put',
  key: Uint8Array,
  value: Uint8Array,
  timeoutMs: number,
];

/** Must lead to one `answerStore` for each request, unless the store is closed first. */
type StoreServer = (...request: StoreRequest) => void;

/** Environment variables, which are set only for the length of one call. */
export type Variables = Readonly<Record<string, string>>;

export interface NativePlugin {
  readonly handle: PluginHandle;
  /** Such as `0.81`. */
  readonly apiVersion: string;
  readonly attributes: PjrtAttributes;
}

/** Here and below, an optional member is missing if the plugin does not implement its function. */
export interface NativeDescription {
  readonly id: number;
  readonly kind: string;
  readonly processIndex?: number;
  readonly attributes?: PjrtAttributes;
}

interface NativeDevice extends NativeDescription {
  /** -1 if it has none. */
  readonly localHardwareId?: number;
  readonly defaultMemoryId?: number;
}

interface NativeTopology {
  readonly platform: string;
  readonly platformVersion: string;
  readonly devices: readonly NativeDescription[];
  readonly attributes?: PjrtAttributes;
  readonly serialized?: Uint8Array;
}

export interface NativeClient {
  readonly handle: ClientHandle;
  readonly platform: string;
  readonly platformVersion: string;
  readonly hasHostMemory: boolean;
  readonly processIndex?: number;
  readonly devices: readonly NativeDevice[];
  readonly allDevices: readonly NativeDescription[];
  readonly memories?: readonly PjrtMemory[];
  readonly topology?: NativeTopology;
}

export interface NativeKernel {
  readonly name: keyof Kernels;
  readonly target: string;
  readonly instructionSet: string;
  /** Only a dense kernel has one. */
  readonly layout?: Omit<DenseKernel, 'target' | 'activations'>;
}

export interface NativeExecutable {
  readonly handle: ExecutableHandle;
  readonly replicas: number;
  readonly partitions: number;
  /** The positions of the devices that it is assigned to. None if it is portable. */
  readonly devices: readonly number[];
  /** Empty if the plugin has none. */
  readonly fingerprint: Uint8Array;
  /** The optimized program, and the plugin's name for its format. */
  readonly program: Uint8Array;
  readonly format: string;
}

/** Where a new buffer goes, and what it holds. `element` is a `PJRT_Buffer_Type`. */
export type Placement = [
  client: ClientHandle,
  device: number,
  element: number,
  shape: readonly number[],
];

type Lent = [lease: object, byteOffset: number];

export type Request = [
  device: number,
  inputs: readonly BufferHandle[],
  reusable: readonly number[],
];

/** The whole surface of pjrt.node. Every function copies the arrays it is given before it returns. */
export interface Addon extends MemoryAddon<BufferHandle> {
  loadPlugin(path: string, variables: Variables): Promise<NativePlugin>;
  /** Loads a library that a plugin will ask for by its soname. */
  preloadLibrary(path: string, variables: Variables): Promise<void>;
  /** Only for a plugin whose FFI extension is known to match. Best instruction set first. */
  registerKernels(plugin: PluginHandle): NativeKernel[];
  createClient(
    plugin: PluginHandle,
    options: NativeOptions,
    variables: Variables,
    store: StoreHandle | undefined,
  ): Promise<NativeClient>;
  openStore(serve: StoreServer): StoreHandle;
  /** `status` is a `PJRT_Error_Code`. `bytes` are the value if that is 0, and otherwise a message. */
  answerStore(store: StoreHandle, id: number, status: number, bytes: Uint8Array): void;
  /** Fails its requests, now and later, and releases the handle. */
  closeStore(store: StoreHandle): void;
  memoryStats(client: ClientHandle, device: number): PjrtAllocatorStats | undefined;
  /** Device ids, replica by replica. The plugin may abort unless there are that many devices. */
  defaultDeviceAssignment(client: ClientHandle, replicas: number, partitions: number): number[];

  upload(...args: [...Placement, bytes: Uint8Array]): BufferHandle;
  importLease(...args: [...Placement, ...Lent]): BufferHandle | undefined;
  copyLease(...args: [...Placement, ...Lent]): Promise<BufferHandle> | undefined;
  copyToDevice(buffer: BufferHandle, device: number): Promise<BufferHandle>;
  copyToMemory(buffer: BufferHandle, memoryId: number): Promise<BufferHandle>;
  memoryId(buffer: BufferHandle): number;

  compile(
    client: ClientHandle,
    format: 'mlir' | 'hlo',
    code: Uint8Array,
    compileOptions: Uint8Array,
    constants: readonly BufferHandle[],
  ): Promise<NativeExecutable>;
  load(
    client: ClientHandle,
    serialized: Uint8Array,
    constants: readonly BufferHandle[],
  ): Promise<NativeExecutable>;
  serialize(executable: ExecutableHandle): Promise<Uint8Array>;
  costAnalysis(executable: ExecutableHandle): Promise<Record<string, number>>;
  memoryPlan(executable: ExecutableHandle): Promise<ExecutableMemoryStats>;
  run(executable: ExecutableHandle, ...request: Request): Promise<BufferHandle[]>;
  runSync(executable: ExecutableHandle, ...request: Request): BufferHandle[];
  runAcross(executable: ExecutableHandle, requests: readonly Request[]): Promise<BufferHandle[][]>;
}

let addon: Addon | undefined;

/** Loads the addon at its first use, so that importing the package cannot fail. */
export function openAddon(): Addon {
  addon ??= loadAddon<Addon>(new URL('..', import.meta.url), 'pjrt');
  return addon;
}
