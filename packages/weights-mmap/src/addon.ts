import { isMainThread } from 'node:worker_threads';
import { loadAddon, type MemoryAddon } from '@tensorport/core/backend';

/** The number of a piece of host memory, valid in this environment until it is released. */
export type RegionHandle = number & { readonly kind: 'region' };

/** What tells whether a mapped file has changed. Garbage collection frees it. */
export type WatchHandle = object & { readonly kind: 'watch' };

/** How many threads `readPieces` has. */
export const READERS = 4;

/** A whole file in memory. */
export interface NativeMemory {
  readonly handle: RegionHandle;
  readonly byteLength: number;
  /** Absent for a copy. */
  readonly watch?: WatchHandle;
  /** A copy of its first 32 KiB. */
  readonly head: Uint8Array;
}

export interface NativeFile {
  readonly identity: string;
  /** Absent if the identity is the one that the caller knew. */
  readonly memory?: NativeMemory;
}

export type Range = [region: RegionHandle, byteOffset: number, byteLength: number];

/** The whole surface of weights-mmap.node. */
export interface Addon extends MemoryAddon<RegionHandle> {
  /** Maps a file, or reads it if it has fewer than `copyBelow` bytes. */
  openFile(path: string, knownIdentity: string, copyBelow: number): Promise<NativeFile>;
  /** Once true it stays so, also after the mapping has ended. */
  hasChanged(watch: WatchHandle): boolean;
  /** Puts the handler of SIGBUS back, in front of the one that has taken its place. */
  restoreHandler(): void;
  /** Zeros that start on a page. */
  allocateBlank(byteLength: number): RegionHandle;
  /** Reads a mapping's file into blank memory. A piece is its offset in each, and its length. */
  readPieces(
    mapped: RegionHandle,
    watch: WatchHandle,
    blank: RegionHandle,
    pieces: readonly number[],
    reader: number,
  ): Promise<void>;
  /** Moves a range of blank memory to a file with no name, or gives false. */
  spill(...place: [...range: Range, folder: string]): Promise<boolean>;
  prefetch(...range: Range): Promise<void>;
  /** Only for a mapped file, or a range that was spilled: a copy would lose its contents. */
  evict(...range: Range): Promise<void>;

  upload(bytes: Uint8Array): RegionHandle;
  slice(...range: Range): RegionHandle;
  sealStaging(staging: number): RegionHandle;
  importLease(lease: object, byteOffset: number, byteLength: number): RegionHandle | undefined;

  /** It keeps its memory. Undefined where external buffers are forbidden. */
  createView(...range: Range): ArrayBuffer | undefined;
  lendView(view: ArrayBuffer): object;
  /** Empties a view, which lets go of its memory at once. */
  detachView(view: ArrayBuffer): void;
}

let addon: Addon | undefined;

/** Loads the addon at its first use, so that importing the package cannot fail. */
export function openAddon(): Addon {
  if (!addon) {
    addon = loadAddon<Addon>(new URL('..', import.meta.url), 'weights-mmap');
    if (isMainThread) process.on('newListener', keepHandler).on('removeListener', keepHandler);
  }
  return addon;
}

/** Node has just replaced a signal's handler if its first listener is coming, or its last has gone. */
function keepHandler(event: string | symbol): void {
  if (event === 'SIGBUS' && process.listenerCount(event) === 0) addon?.restoreHandler();
}
