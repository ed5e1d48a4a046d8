import { loadAddon, type StagingAddon } from '@tensorport/core/backend';
import type { BuildProgress, Flavour, LogEntry, ShapeRange } from './api.js';

type Handle<Kind extends string> = number & { readonly kind: Kind };

export type LibraryHandle = Handle<'library'>;
export type HostBufferHandle = Handle<'host buffer'>;
export type ModelHandle = Handle<'model'>;
type MemoryFileHandle = Handle<'memory file'>;
type WatchHandle = Handle<'watch'>;
export type EngineHandle = Handle<'engine'>;
export type ContextHandle = Handle<'context'>;
export type LoansHandle = Handle<'loans'>;

export interface NamedRange extends ShapeRange {
  readonly name: string;
}

/** A file that a model names, and the first tensor that is stored there. */
export interface ExternalFile {
  readonly location: string;
  readonly tensor: string;
}

/** A model's external files, one after another in a file that only this process has. */
export interface ExternalCopy {
  readonly file: MemoryFileHandle;
  readonly extents: readonly { location: string; offset: number; length: number }[];
}

export interface BuildSettings {
  /** At least one. */
  readonly profiles: readonly (readonly NamedRange[])[];
  readonly workspaceBytes: number | undefined;
  readonly optimizationLevel: number | undefined;
  /** Such as 89. */
  readonly computeCapabilities: readonly number[];
  readonly allowTf32: boolean;
  readonly allowTypeChanges: boolean;
}

/** A size is -1 where it is not known yet. */
export type Shape = readonly number[];

export interface NativePort {
  readonly name: string;
  /** A value of TensorRT's `DataType`. */
  readonly type: number;
  readonly shape: Shape;
  /** For an input, one for each profile. */
  readonly ranges: readonly (readonly [min: Shape, opt: Shape, max: Shape])[];
}

export interface NativeEngine {
  readonly handle: EngineHandle;
  readonly inputs: readonly NativePort[];
  readonly outputs: readonly NativePort[];
  readonly profileCount: number;
}

/** What a call gives at once if it blocks, and otherwise later. */
export type Outcome<Blocks extends boolean, T> = Blocks extends true ? T : Promise<T>;

/** A step of a run. It is done with the stream and with all memory once it has its outcome. */
type Step<Arguments extends unknown[]> = <Blocks extends boolean>(
  ...step: [blocks: Blocks, LoansHandle, ContextHandle, stream: bigint, ...Arguments]
) => Outcome<Blocks, Shape[]>;

/** The surface of each of the two addons. */
export interface Addon extends StagingAddon {
  /** Rejects with `UNSUPPORTED` if the version is not that of the addon's headers. */
  openLibrary(path: string): Promise<{ handle: LibraryHandle; version: string; canBuild: boolean }>;

  /** Reads and checks a model. `source` is a path, or the handle of staged bytes. */
  openModel(
    source: string | number,
  ): Promise<{ handle: ModelHandle; externalFiles: ExternalFile[] }>;
  /** Zeros, which `path` opens for as long as the handle lasts. */
  createMemoryFile(byteLength: number): { handle: MemoryFileHandle; path: string };

  /** Releasing a watch stops its build. */
  createWatch(): WatchHandle;
  /** What the build reported since the last call. */
  takeBuildEvents(watch: WatchHandle): (BuildProgress | LogEntry)[];
  buildPlan(
    library: LibraryHandle,
    watch: WatchHandle,
    model: ModelHandle,
    settings: BuildSettings & { parserPath: string; external: ExternalCopy | undefined },
  ): Promise<{ handle: HostBufferHandle; size: number }>;

  /** It has a hold of its own, or is a copy where external buffers are forbidden. */
  viewHostBuffer(buffer: HostBufferHandle): ArrayBuffer;
  readHostBuffer(buffer: HostBufferHandle, byteOffset: number, target: Uint8Array): void;
  lendHostBuffer(buffer: HostBufferHandle): object;

  /** Call it once the CUDA addon is loaded, so that a worker's end waits for its runs. */
  guardLoans(): LoansHandle;
  loadEngine(
    library: LibraryHandle,
    driver: string,
    ordinal: number,
    planStaging: number,
    kernelsStaging: number,
  ): Promise<NativeEngine>;
  /** Empty if the library has no runtime cache. */
  saveKernels(engine: EngineHandle): Promise<Uint8Array>;
  createContext<Blocks extends boolean>(
    blocks: Blocks,
    engine: EngineHandle,
  ): Outcome<Blocks, ContextHandle>;
  /** Gives the outputs' shapes, as far as the inputs' shapes decide them. */
  reshape: Step<[profile: number, inputs: readonly Shape[]]>;
  /** Gives the outputs' actual shapes. An output of unknown size has the address 0. */
  execute: Step<[inputs: bigint[], outputs: bigint[]]>;
  /** Copies the outputs that had no address. The others have the length 0. */
  collect: Step<[targets: bigint[], byteLengths: number[]]>;
}

const loaded: Partial<Record<Flavour, Addon>> = {};

/** The flavours share names but not layouts, so each has an addon, which is loaded on first use. */
export function openAddon(flavour: Flavour): Addon {
  loaded[flavour] ??= loadAddon<Addon>(new URL('..', import.meta.url), `tensorrt-${flavour}`);
  return loaded[flavour];
}
