import { loadAddon, type StagingAddon } from '@tensorport/core/backend';

declare const kind: unique symbol;
type Handle<K extends string> = number & { readonly [kind]: K };

export type DeviceHandle = Handle<'device'>;
export type StreamHandle = Handle<'stream'>;
export type RegionHandle = Handle<'region'>;
export type EventHandle = Handle<'event'>;
export type ModuleHandle = Handle<'module'>;
export type PinnedHandle = Handle<'pinned'>;

export type Triple = readonly [number, number, number];
type Request = [device: DeviceHandle, stream: StreamHandle, byteLength: number];
type At<H> = [memory: H, byteOffset: number];
type Copy<From, To> = (
  ...copy: [stream: StreamHandle, ...from: At<From>, ...to: At<To>, byteLength: number]
) => void;

export interface NativeDevice {
  readonly handle: DeviceHandle;
  readonly name: string;
  /** The same for every client that has this device open through this driver. */
  readonly identity: string;
  readonly totalBytes: number;
  readonly capability: readonly [major: number, minor: number];
  readonly maxGrid: Triple;
  readonly maxBlock: Triple;
}

export interface KernelLimits {
  readonly maxThreads: number;
  readonly maxSharedBytes: number;
}

export interface NativeModule {
  readonly handle: ModuleHandle;
  /** For each of the names that were asked for. */
  readonly limits: readonly KernelLimits[];
}

/** The addon's surface. What takes a stream is ordered after other uses of its memory. */
interface Addon extends StagingAddon {
  countDevices(driver: string): Promise<number>;
  openDevice(driver: string, ordinal: number): Promise<NativeDevice>;
  freeBytes(device: DeviceHandle): number;

  createStream(device: DeviceHandle): StreamHandle;
  streamPointer(stream: StreamHandle): bigint;
  finish(stream: StreamHandle): Promise<void>;
  finishSync(stream: StreamHandle): void;
  recordEvent(stream: StreamHandle): EventHandle;
  waitForEvent(stream: StreamHandle, event: EventHandle): void;
  timeEvents(stream: StreamHandle, start: EventHandle, end: EventHandle): Promise<number>;

  allocate(device: DeviceHandle, stream: StreamHandle, byteLength: number): RegionHandle;
  slice(region: RegionHandle, byteOffset: number, byteLength: number): RegionHandle;
  /** A region takes this in place of `release`. */
  free(region: RegionHandle): void;
  pointer(region: RegionHandle): bigint;
  use(stream: StreamHandle, reads: RegionHandle[]): void;
  zero(stream: StreamHandle, region: RegionHandle): void;
  copy: Copy<RegionHandle, RegionHandle>;
  upload(stream: StreamHandle, to: RegionHandle, at: number, bytes: Uint8Array): void;
  allocateZeros(...request: Request): Promise<RegionHandle>;
  uploadLease(...from: [...Request, lease: object, at: number]): Promise<RegionHandle>;
  download(stream: StreamHandle, from: RegionHandle, at: number, size: number): Promise<Uint8Array>;
  downloadSync(stream: StreamHandle, from: RegionHandle, at: number, target: Uint8Array): void;
  lendRegion(region: RegionHandle): object;
  isHostLease(lease: object): boolean;

  allocatePinned(
    stream: StreamHandle,
    byteLength: number,
  ): Promise<{ handle: PinnedHandle; buffer: ArrayBuffer }>;
  uploadPinned: Copy<PinnedHandle, RegionHandle>;
  downloadPinned: Copy<RegionHandle, PinnedHandle>;
  lendPinned(pinned: PinnedHandle): object;

  loadModule(stream: StreamHandle, image: Uint8Array, names: string[]): Promise<NativeModule>;
  /** `packet` is laid out as native/driver/bind_kernels.cc says. */
  launch(stream: StreamHandle, module: ModuleHandle, kernel: number, packet: Uint8Array): void;
}

let loaded: Addon | undefined;

/** The addon, which is loaded on first use so that importing the package cannot fail. */
export function openAddon(): Addon {
  loaded ??= loadAddon<Addon>(new URL('..', import.meta.url), 'cuda');
  return loaded;
}
