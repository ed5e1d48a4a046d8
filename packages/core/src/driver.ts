import type { AbortOptions, CompileOptions, Kernels, Program, TensorSpec } from './api.js';
import type { DType } from './dtypes.js';
import type { TensorType } from './shape.js';

/**
 * What a backend implements. `A` is its own handle for one allocation, which core never looks into.
 *
 * Core checks every argument, counts references, queues work and handles aborts, so a driver sees
 * only valid calls on live allocations. It reports a failure by throwing a `TensorportError`.
 * @public
 */
export interface Driver<A = unknown> {
  readonly backend: string;
  readonly platform: string;
  /** At least one. Other calls name a device by its position here. */
  readonly devices: readonly DriverDevice[];
  readonly dtypes: readonly DType[];
  readonly memory: MemoryDriver<A>;
  /** Absent in a backend that runs no programs. */
  readonly compiler?: CompilerDriver<A>;
  /** Called once, after all work has finished and everything else has been released. */
  dispose(): Promise<void>;
}

/**
 * One device of a driver.
 * @public
 */
export interface DriverDevice {
  readonly id: number;
  readonly kind: string;
  /** True if `downloadSync` is a plain copy that never waits, so that small reads need no thread. */
  readonly hasHostMemory: boolean;
  readonly bytesLimit?: number;
  /** Devices of different clients that have the same one take each other's tensors, by `share`. */
  readonly addressSpace?: string;
  /** More members for the public device, which the backend declares in a subtype of `Device`. */
  readonly members?: object;
  /** The runtime's own statistics at this moment, which `memoryStats()` gives as `runtime`. */
  runtimeStats?(): object | undefined;
}

/**
 * The memory half of a driver. An allocation reads as dense and row-major. Once made it changes only in a
 * run that is told that it is `reusable`.
 *
 * One may be returned before its contents are written. It then carries a fence, and the driver
 * orders every later use of it, `release` included, after that fence.
 * @public
 */
export interface MemoryDriver<A> {
  /** How elements narrower than a byte are laid out: as in host arrays, or one in each byte. */
  readonly narrowLayout: 'packed' | 'one-per-byte';
  /** Copies `bytes` before it returns. */
  upload(device: number, type: TensorType, bytes: Uint8Array): A;
  /** Starts an allocation of zeros, which core fills in slices. */
  allocate(device: number, type: TensorType, byteLength: number): Draft<A>;
  /** Copies a range into new memory, off the event loop. */
  download(allocation: A, byteOffset: number, byteLength: number): Promise<Uint8Array>;
  /** Fills `target` on the calling thread. */
  downloadSync(allocation: A, byteOffset: number, target: Uint8Array): void;
  /** Never waits. */
  release(allocation: A): void;
  /** Resolves when the allocation's fence has passed. Absent if allocations are born ready. */
  ready?(allocation: A): Promise<void>;
  /** Lends a ready allocation's memory, or returns undefined if it cannot. */
  exportLease?(allocation: A): Lease | undefined;
  /** Wraps lent memory with no copy, or returns undefined if it cannot. It retains the memory. */
  importLease?(device: number, type: TensorType, lease: Lease, byteOffset: number): A | undefined;
  /** Copies lent memory off the event loop, or returns undefined if it cannot read that memory. */
  copyLease?(
    device: number,
    type: TensorType,
    lease: Lease,
    byteOffset: number,
  ): Promise<A> | undefined;
  /** An allocation over the memory of another client's, which has `device`'s `addressSpace`. */
  share?(device: number, foreign: A): A;
  /** Copies an allocation to another of this driver's devices, off the event loop. */
  copy?(allocation: A, device: number): Promise<A>;
  /** What `importLease` needs an address to be a multiple of. Core only quotes it in errors. */
  readonly leaseAlignment?: number;
}

/**
 * An allocation that is still being filled. Core ends it with `finish` or `discard`.
 * @public
 */
export interface Draft<A> {
  /** Copies `bytes` before it returns. */
  write(byteOffset: number, bytes: Uint8Array): void;
  finish(): Promise<A>;
  discard(): void;
}

/**
 * Memory lent by one driver, which any other may borrow.
 * @public
 */
export interface Lease {
  /** A type-tagged external that holds a `TensorportLease`; see `native/tensorport/lease.h`. */
  readonly handle: object;
  /** Ends this hold on the memory. Borrowers keep theirs. */
  release(): void;
}

/**
 * The half of a driver that makes executables.
 * @public
 */
export interface CompilerDriver<A> {
  readonly formats: readonly string[];
  /** The formats whose compiles are worth keeping on disk. */
  readonly cachedFormats: readonly string[];
  readonly kernels: Kernels;
  readonly fingerprint: Fingerprint;
  /** How many runs core may have on each device at once. The rest wait where an abort drops them. */
  readonly concurrentRuns: number;
  /**
   * For a program that refers to data besides its source: copies that data, and gives a program that
   * names the copy by its content. Core looks that one up in the cache, compiles it and disposes it.
   */
  snapshot?(
    program: Program,
    signal: AbortSignal | undefined,
  ): Promise<(Program & Disposable) | undefined>;
  /** `constants` are for the program's last parameters, and outlive the executable. */
  compile(
    program: Program,
    constants: readonly DriverTensor<A>[],
    options: Omit<CompileOptions, 'constants' | 'cache'>,
  ): Promise<DriverExecutable<A>>;
  /** Opens what `serialize` gave. Core has checked it, and the driver may keep it. */
  load(payload: Uint8Array, constants: readonly DriverTensor<A>[]): Promise<DriverExecutable<A>>;
}

/**
 * What an executable depends on besides its program.
 * @public
 */
export interface Fingerprint {
  /** The runtime and its version. A saved executable loads only where this is the same. */
  readonly runtime: string;
  /** CPU features or a GPU architecture. A saved executable loads only where all are present. */
  readonly features: readonly string[];
  /** Whatever else shapes compiled code, such as flags and threads. Only the cache's key has it. */
  readonly settings: string;
}

/**
 * An allocation with its type.
 * @public
 */
export interface DriverTensor<A> extends TensorType {
  readonly allocation: A;
}

/**
 * An output of a run.
 * @public
 */
export interface DriverOutput<A> extends DriverTensor<A> {
  /** The position of the reusable input whose memory it has taken, which core then never counts twice. */
  readonly overwrites?: number | undefined;
  /**
   * Set if it lies in memory that grows, together with all of its device's outputs that have this `key`.
   * Core counts that memory once, at its latest length. The driver must lend none of them.
   */
  readonly shares?: { readonly key: number; readonly byteLength: number };
}

/**
 * One run.
 * @public
 */
export interface RunRequest<A> {
  /** The device that holds all the inputs, and gets the outputs. */
  readonly device: number;
  /** One for each parameter that is not a bound constant. */
  readonly inputs: readonly DriverTensor<A>[];
  /** Positions, in order, of the inputs that the run may overwrite. It must leave the others unchanged. */
  readonly reusable: readonly number[];
  /** For a runtime that can cancel. Core rejects the caller's promise without its help. */
  readonly signal: AbortSignal | undefined;
}

/**
 * What a run takes on each of its devices, besides its inputs and outputs.
 * @public
 */
export interface MemoryPlan {
  readonly temporaryBytes: number;
  /** How much less it takes, at most, by overwriting the inputs that it may. */
  readonly aliasedBytes: number;
}

/**
 * What one run takes on its device, besides its inputs.
 * @public
 */
export interface RunBytes {
  /** An output that takes an input's memory is left out. */
  readonly outputBytes: number;
  readonly temporaryBytes: number;
}

/**
 * Copies an array for each input, runs, and gives new allocations with frozen shapes. It gives a promise if the
 * run is worth handing to a thread, and nothing, with nothing done, if it would take too much memory.
 * @public
 */
export type DriverBriefRun<A> = (
  arrays: readonly ArrayBufferView[],
) => DriverTensor<A>[] | Promise<DriverTensor<A>[]> | undefined;

/**
 * A compiled program, as a driver holds it.
 * @public
 */
export interface DriverExecutable<A> {
  /** Every parameter, the bound constants included. Sizes that share a name must be equal. */
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  /** Runs off the event loop, and gives new allocations with their actual shapes. */
  run(request: RunRequest<A>): Promise<DriverOutput<A>[]>;
  runSync(request: RunRequest<A>): DriverOutput<A>[];
  /** What the code needs, if it may be for other hardware than the fingerprint's. */
  readonly features?: readonly string[];
  /** The devices that each run takes, in order. Absent if it runs on any one. */
  readonly devices?: readonly number[];
  /** Runs on all of `devices` together, with a request for each. Needed if there are several. */
  runAcross?(requests: readonly RunRequest<A>[]): Promise<DriverTensor<A>[][]>;
  /** Called once, where devices have the host's memory, so that core can count a run's share of it. It never rejects. */
  planMemory?(): Promise<MemoryPlan | undefined>;
  /**
   * In place of `planMemory`, for a program whose needs follow from each run's sizes. Core calls it
   * before the run takes any memory, and what it throws fails the run.
   */
  measureRun?(request: RunRequest<A>): RunBytes;
  /**
   * For a client whose one device is the host: prepares runs from host arrays, on inputs of these types,
   * whose elements are whole bytes. Outputs and temporaries may take `mostBytes`.
   */
  prepareBrief?(types: readonly TensorType[], mostBytes: number): DriverBriefRun<A>;
  /** The backend's own members of the public executable. */
  members?(perform: Perform): object;
  /** The code alone. It must not depend on the values of the bound constants. */
  serialize(): Promise<Uint8Array>;
  /** Never waits. */
  release(): void;
}

/**
 * Runs `work` as a method of a public object would: it checks the options, refuses once the object
 * is disposed, keeps it meanwhile, and rejects on an abort.
 * @public
 */
export type Perform = <T>(
  options: AbortOptions | undefined,
  work: (signal: AbortSignal | undefined) => Promise<T>,
) => Promise<T>;
