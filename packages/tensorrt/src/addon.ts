import { loadAddon, type StagingAddon } from '@tensorport/core/backend';
import type { BuildProgress, LogEntry, ShapeRange } from './build/api.js';

/**
 * TensorRT-RTX, or TensorRT 11 with its lean runtime.
 * @public
 */
export type Flavour = 'rtx' | 'enterprise';

export type LibraryHandle = number & { readonly kind: 'library' };
export type HostBufferHandle = number & { readonly kind: 'host buffer' };
type WatchHandle = number & { readonly kind: 'watch' };

export interface NamedRange extends ShapeRange {
  readonly name: string;
}

export interface BuildSettings {
  readonly parserPath: string;
  /** Where external data is. Empty if there may be none. */
  readonly folder: string;
  /** At least one. */
  readonly profiles: readonly (readonly NamedRange[])[];
  readonly workspaceBytes: number | undefined;
  readonly optimizationLevel: number | undefined;
  /** Such as 89. */
  readonly computeCapabilities: readonly number[];
}

/** What each of the two addons has for libraries, building and host memory. */
export interface Addon extends StagingAddon {
  /** Rejects with `UNSUPPORTED` if the version is not that of the addon's headers. */
  openLibrary(path: string): Promise<{ handle: LibraryHandle; version: string; canBuild: boolean }>;

  /** Releasing a watch stops its build. */
  createWatch(): WatchHandle;
  /** What the build reported since the last call. */
  takeBuildEvents(watch: WatchHandle): (BuildProgress | LogEntry)[];
  /** `model` is a path, or the handle of staged bytes. */
  buildPlan(
    library: LibraryHandle,
    watch: WatchHandle,
    model: string | number,
    settings: BuildSettings,
  ): Promise<{ handle: HostBufferHandle; size: number }>;

  /** It has a hold of its own, or is a copy where external buffers are forbidden. */
  viewHostBuffer(buffer: HostBufferHandle): ArrayBuffer;
  detachHostView(view: ArrayBuffer): void;
  lendHostBuffer(buffer: HostBufferHandle): object;
}

const loaded: Partial<Record<Flavour, Addon>> = {};

/** The flavours share names but not layouts, so each has an addon, which is loaded on first use. */
export function addonFor(flavour: Flavour): Addon {
  loaded[flavour] ??= loadAddon<Addon>(new URL('..', import.meta.url), `tensorrt-${flavour}`);
  return loaded[flavour];
}
