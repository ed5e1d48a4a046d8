import type {
  AbortOptions,
  ArrayOf,
  Buffer,
  Client,
  ClientOptions,
  CompileOptions,
  Device,
  DType,
  Executable,
  Program,
  ReadOptions,
  Resource,
  Tensor,
  TensorSpec,
} from '@tensorport/core';

/**
 * Options of a CUDA client.
 * @public
 */
export interface CudaClientOptions extends ClientOptions {
  /** The path of the driver's library. Default: `TENSORPORT_CUDA_DRIVER`, then `libcuda.so.1`. */
  readonly driver?: string;
  /** The ordinals of the GPUs to open. Default: all. Each costs the memory of a context. */
  readonly devices?: readonly number[];
}

/**
 * A GPU, used through its primary context. `id` is its ordinal.
 * @public
 */
export interface CudaDevice extends Device {
  readonly name: string;
  readonly computeCapability: { readonly major: number; readonly minor: number };
  /** The whole device's memory in bytes, whichever process uses it. */
  memoryInfo(): { readonly free: number; readonly total: number };
}

/**
 * A client with task scopes and kernels.
 * @public
 */
export interface CudaClient extends Client {
  readonly devices: readonly CudaDevice[];
  /** Runs `task` with a stream, waits for its work and frees what it made, also on a throw. */
  scope<T>(task: (scope: Scope) => T | Promise<T>, options?: ScopeOptions): Promise<T>;
  /** Like `scope`, but blocks. `task` must not return a promise. */
  scopeSync<T>(task: (scope: Scope) => T, options?: ScopeOptions): T;
  /** Loads PTX, a cubin or what `compileKernel` gave, on each device and off the event loop. */
  loadModule(
    image: string | Uint8Array | { readonly ptx: string; readonly cubin?: Uint8Array | undefined },
    options?: AbortOptions,
  ): Promise<CudaModule>;
  /** Page-locked zeros, which a GPU copies to and from directly. */
  pinned<D extends DType>(
    dtype: D,
    length: number,
    options?: AbortOptions,
  ): Promise<PinnedArray<D>>;
  /** `entryPoint` names the kernel, in a program that has several. */
  compile(program: CudaProgram | Program, options?: CompileOptions): Promise<Executable>;
}

/**
 * Options of a scope.
 * @public
 */
export interface ScopeOptions extends AbortOptions {
  /** Default: the client's first device. */
  readonly device?: Device;
}

/**
 * A stream, and the owner of what is made on it. Its methods queue work and return at once.
 * @public
 */
export interface Scope {
  readonly device: CudaDevice;
  /** An empty buffer with room for `capacity` elements. */
  allocate<D extends DType>(dtype: D, capacity: number): DeviceBuffer<D>;
  /** A full buffer with a copy of `source`. Leave a pinned array unchanged until the work is done. */
  from<D extends DType>(dtype: D, source: ArrayOf<D> | Buffer): DeviceBuffer<D>;
  /** Checks `args` against the kernel's parameters, and queues it. An empty grid does nothing. */
  launch(kernel: Kernel, geometry: Geometry, args: readonly KernelArgument[]): void;
  /** Marks the work queued so far. The event outlives the scope. */
  record(): CudaEvent;
  /** Holds this scope's later work until `event` has passed. */
  wait(event: CudaEvent): void;
  /** Resolves when the work queued so far is done. */
  synchronize(options?: AbortOptions): Promise<void>;
  /** Lets `result` outlive the scope, unless the scope fails. The caller then disposes it. */
  keep<T extends DeviceBuffer | Tensor | Buffer>(result: T): T;
}

/**
 * A point in a scope's work.
 * @public
 */
export interface CudaEvent extends Resource {
  /** Resolves when it has passed. */
  synchronize(options?: AbortOptions): Promise<void>;
  /** The device's time from `start` to this event, once both have passed. */
  millisecondsSince(start: CudaEvent, options?: AbortOptions): Promise<number>;
}

/**
 * A typed vector on a device, with a fixed capacity. It shares its memory with nothing. In a dtype
 * narrower than a byte, every count and position must fall on a whole byte.
 * @public
 */
export interface DeviceBuffer<D extends DType = DType> extends Resource {
  readonly dtype: D;
  readonly device: CudaDevice;
  /** How many elements are initialized. */
  readonly length: number;
  readonly capacity: number;
  readonly isEmpty: boolean;
  /** The scope that made it, until that scope ends. */
  readonly scope: Scope | undefined;
  /** Its address on the device. Work that reaches it this way is not ordered for you. */
  readonly pointer: bigint;
  /** Appends all of an array. Leave a pinned one unchanged until the work is done. */
  extend(source: ArrayOf<D>): void;
  /** Appends the elements of `source` from `start` up to `end`. Default: all. */
  extend(source: DeviceBuffer<D>, start?: number, end?: number): void;
  /** Moves the elements from `at` on into a new buffer. This one keeps its capacity. */
  splitOff(at: number): DeviceBuffer<D>;
  /** Declares how many elements are initialized, as after a kernel has written them. */
  setLength(length: number): void;
  /** Sets the length to the capacity. */
  markInitialized(): void;
  /** Copies the elements, as the work queued so far leaves them, to a new array or `into` one. */
  read(options?: ReadOptions<ArrayOf<D>>): Promise<ArrayOf<D>>;
  /** Like `read`, but blocks. */
  readSync(options?: ReadOptions<ArrayOf<D>>): ArrayOf<D>;
  /** Consumes it, with no copy. Default shape: `[length]`. Its scope owns the result. */
  toTensor(shape?: readonly number[]): Tensor<D>;
  /** Consumes it, with no copy. Its scope owns the result. */
  toBuffer(): Buffer;
}

/**
 * Page-locked host memory. Disposing it, or its client, unlocks it, and `data` is then an ordinary array.
 * @public
 */
export interface PinnedArray<D extends DType = DType> extends Resource {
  readonly data: ArrayOf<D>;
}

/**
 * Loaded kernels. Launches in flight keep it loaded.
 * @public
 */
export interface CudaModule extends Resource {
  readonly names: readonly string[];
  kernel(name: string): Kernel;
}

/**
 * A `__global__` function of a module.
 * @public
 */
export interface Kernel {
  readonly name: string;
}

/**
 * One size, or up to three for x, y and z.
 * @public
 */
export type Dimensions<T = number> = T | readonly T[];

/**
 * The threads of a launch.
 * @public
 */
export interface Geometry {
  /** In blocks. */
  readonly grid: Dimensions;
  /** In threads. */
  readonly block: Dimensions;
  /** The bytes of `extern __shared__` memory for each block. Default: 0. */
  readonly sharedMemory?: number;
}

/**
 * The dtypes that a kernel takes by value.
 * @public
 */
export type ScalarDType = 'bool' | `${'' | 'u'}int${8 | 16 | 32 | 64}` | `float${32 | 64}`;

/**
 * A value for a kernel's parameter, such as `{ dtype: 'int32', value: 384 }`.
 * @public
 */
export interface Scalar<V = number | bigint | boolean> {
  readonly dtype: ScalarDType;
  readonly value: V;
}

/**
 * A pointer to a buffer, a pointer to a tensor that the kernel only reads, a null pointer, a
 * scalar, or the bytes of a struct.
 * @public
 */
export type KernelArgument = DeviceBuffer | Tensor | null | Scalar | Uint8Array;

/**
 * A number, a named size of the inputs, or `ceil(product / per)` of those.
 * @public
 */
export type Extent =
  number | string | { readonly product: readonly (number | string)[]; readonly per?: number };

/**
 * A kernel as a program. Its parameters are a pointer for each input, a pointer for each output,
 * and then the scalars. Outputs start as zeros, and the kernel must leave its inputs unchanged.
 * @public
 */
export interface CudaProgram extends Program {
  readonly format: 'cuda' | 'ptx' | 'cubin';
  readonly inputs: readonly TensorSpec[];
  /** Each named size must be one that an input has. */
  readonly outputs: readonly TensorSpec[];
  readonly scalars?: readonly Scalar<Extent>[];
  /** A function cannot be saved if the inputs have named sizes. Extents always can. */
  readonly grid: Dimensions<Extent> | ((shapes: readonly (readonly number[])[]) => Dimensions);
  readonly block: Dimensions<Extent>;
  readonly sharedMemory?: Extent;
}
