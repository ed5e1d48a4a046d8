import { loadAddon, type MemoryAddon } from '@tensorport/core/backend';

type Handle<Kind extends string> = number & { readonly kind: Kind };
export type ClientHandle = Handle<'client'>;
export type BufferHandle = Handle<'buffer'>;
export type ModuleHandle = Handle<'module'>;
export type FunctionHandle = Handle<'function'>;

export interface NativeClient {
  readonly handle: ClientHandle;
  readonly deviceName: string;
  readonly hasHostMemory: boolean;
}

export interface NativeExport {
  readonly name: string;
  /** Its types as MLIR writes them. Empty if the compiler recorded none. */
  readonly declaration: string;
  /** A letter for each argument and each result, such as `0ri_r`. */
  readonly convention: string;
}

export interface NativeModule {
  readonly handle: ModuleHandle;
  readonly exports: readonly NativeExport[];
}

/** Where the parameters of one scope come from. A constant's key is its position. */
export interface NativeScope {
  readonly name: string;
  readonly paths: readonly string[];
  /** What a GGUF file among them may hold. */
  readonly ggmlTypes: readonly { code: number; blockElements: number; blockBytes: number }[];
  readonly constants: readonly BufferHandle[];
}

export type Placement = [client: ClientHandle, element: number, shape: readonly number[]];
type Borrowing = [...Placement, lease: object, byteOffset: number];

export type Request = [
  callee: FunctionHandle,
  inputs: readonly BufferHandle[],
  reusable: readonly number[],
  /** How many bytes must be readable from the start of each input. */
  rooms: readonly number[] | undefined,
];

/** The surface of `iree.node`. */
export interface Addon extends MemoryAddon<BufferHandle> {
  /** The names of a driver's devices. It rejects if there are none. */
  listDevices(driver: string): Promise<string[]>;
  createClient(driver: string, device: number, threads: number): Promise<NativeClient>;
  /** Sets the byte in and after a run's new memory, for every CPU client made since its first call. */
  fillScratch(byte: number): void;

  upload(...request: [...Placement, bytes: Uint8Array]): BufferHandle;
  importLease(...request: Borrowing): BufferHandle | undefined;
  copyLease(...request: Borrowing): Promise<BufferHandle> | undefined;
  shapeOf(buffer: BufferHandle): number[];

  /** Verifies the `.vmfb` in `staging`, and runs none of its code. */
  openModule(client: ClientHandle, staging: number): Promise<NativeModule>;
  /** Loads its kernels and runs its initializers. It may be tried again after a failure. */
  startModule(module: ModuleHandle, scopes: readonly NativeScope[]): Promise<void>;
  /** The function keeps its module. */
  openFunction(
    module: ModuleHandle,
    ordinal: number,
    outputElements: readonly number[],
    writesInputs: boolean,
  ): FunctionHandle;
  copyVmfb(callee: FunctionHandle): Promise<Uint8Array>;
  run(...request: Request): Promise<BufferHandle[]>;
  runSync(...request: Request): BufferHandle[];
}

let addon: Addon | undefined;

/** Loads the addon at its first use, so that importing the package cannot fail. */
export function openAddon(): Addon {
  addon ??= loadAddon<Addon>(new URL('..', import.meta.url), 'iree');
  return addon;
}
