import type { ArrayOf, DType } from './dtypes.js';
import type { ErrorCode } from './errors.js';
import type { HostTensor } from './host/host-tensor.js';

/**
 * What every asynchronous method takes.
 * @public
 */
export interface AbortOptions {
  /** Rejects the call at once with the signal's reason. Work that has not started is dropped. */
  readonly signal?: AbortSignal;
}

/**
 * Something that holds native memory. Garbage collection frees what is never disposed.
 * @public
 */
export interface Resource extends Disposable {
  /** Releases this handle, and does nothing the second time. Work in flight keeps what it needs. */
  dispose(): void;
}

/**
 * An input or output of a program. A size given as a name may differ from run to run.
 * @public
 */
export interface TensorSpec {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly (number | string)[];
}

/**
 * Something to compile, in one of the client's `formats`. A backend may add fields.
 * @public
 */
export interface Program {
  readonly format: string;
  readonly source: string | Uint8Array;
}

/**
 * A device's memory, in bytes.
 * @public
 */
export interface MemoryStats {
  /** What this client's buffers and tensors hold there. */
  readonly bytesInUse: number;
  /** The most that they have held at once. */
  readonly peakBytesInUse: number;
  /** What the device can hold, where its runtime says. */
  readonly bytesLimit?: number;
}

/**
 * A CPU or an accelerator.
 * @public
 */
export interface Device {
  readonly id: number;
  /** The runtime's name for the hardware, such as `cpu`. */
  readonly kind: string;
  readonly client: Client;
  memoryStats(): MemoryStats;
}

/**
 * Which part to read, in row-major elements, and where to put it.
 * @public
 */
export interface ReadOptions<A> extends AbortOptions {
  /** An array of the right type and exactly the right length, which is filled and returned. */
  readonly into?: A;
  /** The first element. Default: 0. */
  readonly offset?: number;
  /** How many elements. Default: all from `offset` on. */
  readonly length?: number;
}

/**
 * Bytes on a device.
 * @public
 */
export interface Buffer extends Resource {
  readonly device: Device;
  readonly byteLength: number;
  read(options?: ReadOptions<Uint8Array>): Promise<Uint8Array>;
  /** The bytes from `byteOffset` on as a tensor, which shares their memory where it can. */
  toTensor<D extends DType>(
    dtype: D,
    shape: readonly number[],
    options?: AbortOptions & { readonly byteOffset?: number },
  ): Promise<Tensor<D>>;
}

/**
 * An immutable array on a device.
 * @public
 */
export interface Tensor<D extends DType = DType> extends Resource {
  readonly dtype: D;
  readonly shape: readonly number[];
  readonly device: Device;
  /** Copies the elements, row-major, into a typed array. */
  read(options?: ReadOptions<ArrayOf<D>>): Promise<ArrayOf<D>>;
  /** Like `read`, but blocks. */
  readSync(options?: ReadOptions<ArrayOf<D>>): ArrayOf<D>;
  /** Checks the dtype and returns this same tensor, typed. It converts nothing. */
  as<E extends DType>(dtype: E): Tensor<E>;
  /** A second handle, disposed on its own. It copies nothing. */
  clone(): Tensor<D>;
  /** The same values on any device, of any client or backend. */
  to(device: Device, options?: AbortOptions): Promise<Tensor<D>>;
  /** The bytes that `read` would give, as a buffer that shares memory where it can. */
  toBuffer(options?: AbortOptions): Promise<Buffer>;
}

/**
 * Options of a run.
 * @public
 */
export interface RunOptions extends AbortOptions {
  /**
   * Inputs that the caller is done with. They are disposed from the call on, even if it fails, and
   * their memory is reused where the backend can.
   */
  readonly donate?: readonly Tensor[];
}

/**
 * A compiled program.
 * @public
 */
export interface Executable extends Resource {
  readonly inputs: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  /** The devices that each run takes, in order. Empty if it runs wherever its inputs are. */
  readonly devices: readonly Device[];
  /**
   * Runs off the event loop. Host inputs are copied before this returns, so their arrays may be
   * reused at once. Disposing the result disposes every tensor in it.
   */
  run(
    inputs: readonly (Tensor | HostTensor)[],
    options?: RunOptions,
  ): Promise<Tensor[] & Disposable>;
  /** Like `run`, but blocks. It is the faster of the two for programs of a few microseconds. */
  runSync(inputs: readonly (Tensor | HostTensor)[], options?: RunOptions): Tensor[] & Disposable;
  /** Like `run`, on all of `devices` together. It takes and gives a list for each. */
  runAcross(
    inputs: readonly (readonly (Tensor | HostTensor)[])[],
    options?: RunOptions,
  ): Promise<Tensor[][] & Disposable>;
  /** Bytes that `client.loadExecutable` opens, on the same runtime and compatible hardware. */
  serialize(options?: AbortOptions): Promise<Uint8Array>;
}

/**
 * Where and how host data is put on a device.
 * @public
 */
export interface PlaceOptions extends AbortOptions {
  /** Default: the client's first device. */
  readonly device?: Device;
  /**
   * `always`, the default, copies the data before the call returns.
   *
   * `if-needed` borrows what can be borrowed, such as a mapped file. An ordinary array cannot be, and is copied in
   * slices that keep the event loop free: leave it unchanged until the promise settles.
   *
   * `never` borrows or fails.
   */
  readonly copy?: 'always' | 'if-needed' | 'never';
}

/**
 * Options of loading a saved executable.
 * @public
 */
export interface LoadExecutableOptions extends AbortOptions {
  /**
   * Values for the program's last parameters, which then leave `inputs`. The executable keeps
   * them. A saved executable holds only their types, so it takes them again when it is loaded.
   */
  readonly constants?: readonly Tensor[];
}

/**
 * Options of compiling.
 * @public
 */
export interface CompileOptions extends LoadExecutableOptions {
  /** The function to run, in a program that has several. Default: `main`. */
  readonly entryPoint?: string;
  /** Positions of the inputs that runs will donate. A hint, which a backend may ignore. */
  readonly donatable?: readonly number[];
  /** False bypasses the compile cache on disk. */
  readonly cache?: boolean;
}

/**
 * A fused operation that StableHLO programs reach by a custom call. The manual of `@tensorport/pjrt`
 * has each one's operands and attributes.
 * @public
 */
export interface Kernel {
  /** The custom call's target. */
  readonly target: string;
}

/**
 * `activation(x · weights + bias)`, for the rows of a matrix or the windows of a convolution.
 * @public
 */
export interface DenseKernel extends Kernel {
  /** What it takes `x` as. */
  readonly dtype: DType;
  readonly weightDType: DType;
  /** It takes weights as `[N / panelWidth, K / depthPerStep, panelWidth, depthPerStep]`. */
  readonly panelWidth: number;
  readonly depthPerStep: number;
  /** The values of its `activation` attribute. */
  readonly activations: Readonly<Record<string, number>>;
  /** Whether it takes the attribute `residual`, and with it a last operand to add to its bias. */
  readonly adds?: boolean;
  /** The most taps of a window for which it takes `before`, in place of an `x` padded with zeros. */
  readonly mostPaddedTaps?: number;
  /** The most stages of its attribute `tail`: elementwise steps that follow the activation. */
  readonly mostStages?: number;
}

/**
 * The fused kernels that a client has, each with the layout that it wants.
 * @public
 */
export interface Kernels {
  readonly dense?: DenseKernel;
  /** Takes weights in bfloat16, and sums in float32. */
  readonly denseBfloat16?: DenseKernel;
  /** An exact product of 8-bit integers, with their zero point and scales. */
  readonly denseInt8?: DenseKernel;
  readonly attention?: Kernel;
  /** Layer or RMS normalization, with the addition before it. */
  readonly normalization?: Kernel;
  /** This and those after it are for programs of steps. The manual of `@tensorport/cpu` has them. */
  readonly softmax?: Kernel;
  /** A convolution with a group for each channel, with its bias and its activation. */
  readonly depthwise?: Kernel & Pick<DenseKernel, 'activations' | 'mostPaddedTaps' | 'mostStages'>;
  /** The same with any number of groups. */
  readonly grouped?: Kernel & Pick<DenseKernel, 'activations' | 'mostPaddedTaps' | 'mostStages'>;
  /** The greatest or the sum of each window of an image, with no padded copy. */
  readonly pooling?: Kernel;
  /** Group or instance normalization, with the channels on any axis. */
  readonly groupNormalization?: Kernel;
  /** Float32 as uint8 codes, with the scale and the zero point that cover it. */
  readonly dynamicQuantization?: Kernel;
  /** The sum of each row of uint8 codes, less their zero point. */
  readonly codeTotals?: Kernel;
  /** A rotary embedding of the two halves of each row. */
  readonly rotation?: Kernel;
  /** A product of which each row keeps the columns that it names. */
  readonly gatheredDot?: Kernel;
  /** Nearest, linear or cubic, along one axis. */
  readonly resize?: Kernel;
  readonly topK?: Kernel;
  readonly nonZero?: Kernel;
  readonly nonMaxSuppression?: Kernel;
  readonly roiAlign?: Kernel;
  /** The discrete Fourier transform, at any length. */
  readonly fourier?: Kernel;
  /** Writes new rows into a decoder's cache, each entry's at its own start. */
  readonly cacheUpdate?: Kernel;
  /** Each row times the matrix of the expert that it chose, in floats or in packed codes. */
  readonly expertProduct?: Kernel;
  /** Lays out weights of 16 bits, or in blocks of fewer, for the next three, which read them so. */
  readonly packedPanels?: Kernel;
  readonly packedDense?: Kernel;
  readonly packedRows?: Kernel;
  readonly packedExperts?: Kernel;
  /** Linear attention over all its tokens, which keeps only the latest state. */
  readonly linearAttention?: Kernel;
  /** Causal attention for several sequences, over a cache of pages that it writes in place. */
  readonly pagedAttention?: Kernel;
  /** An LSTM or a GRU over all its steps, on weights that are packed as for `dense`. */
  readonly recurrence?: Kernel;
  /** A concatenation of padded parts, in one copy. */
  readonly paddedConcat?: Kernel;
  /** The leaves at which rows end in decision trees, combined. */
  readonly treeEnsemble?: Kernel;
  /** A convolution or a product from 8-bit codes to codes. It and the five after it come together. */
  readonly quantizedConv?: Kernel & {
    /** Whether it is faster when told that no weight is beyond ±64. */
    readonly gainsFromNarrowWeights: boolean;
  };
  readonly quantizedDepthwise?: Kernel;
  readonly quantizedMaxPool?: Kernel;
  /** To codes, from codes, and arithmetic on two tensors of them. */
  readonly quantizedElements?: Kernel;
  readonly quantizedLookUp?: Kernel;
  readonly quantizedSum?: Kernel;
}

/**
 * A connection to one runtime and its devices.
 * @public
 */
export interface Client extends AsyncDisposable {
  /** The backend's name, such as `pjrt`. */
  readonly backend: string;
  /** The runtime's name for where it runs, such as `cpu`. */
  readonly platform: string;
  /** The devices that this process can use. */
  readonly devices: readonly Device[];
  /** The program formats that `compile` takes. */
  readonly formats: readonly string[];
  /** The dtypes that its tensors can have. */
  readonly dtypes: readonly DType[];
  readonly kernels: Kernels;
  /** The backends and runtimes that were tried before this one, and why each was unusable. */
  readonly passedOver: readonly BackendStatus[];
  /** Puts bytes on a device. A number gives that many zero bytes. */
  buffer(contents: number | Uint8Array, options?: PlaceOptions): Promise<Buffer>;
  /** Puts a tensor on a device. */
  tensor<D extends DType>(host: HostTensor<D>, options?: PlaceOptions): Promise<Tensor<D>>;
  /**
   * Compiles off the event loop, or loads the result of an earlier compile from the disk cache.
   * Leave a source that is bytes unchanged until the promise settles: it is copied in slices.
   */
  compile(program: Program, options?: CompileOptions): Promise<Executable>;
  /**
   * Opens what `executable.serialize` gave. That is machine code: load only what you trust.
   * Leave the bytes unchanged until the promise settles: they are copied in slices.
   */
  loadExecutable(serialized: Uint8Array, options?: LoadExecutableOptions): Promise<Executable>;
  /** Refuses new work, finishes what it accepted, then frees everything that it made. */
  dispose(): Promise<void>;
}

/**
 * Options that every backend takes. A backend may add its own.
 * @public
 */
export interface ClientOptions extends AbortOptions {
  /**
   * How many threads a run may use on a CPU. Default: one for each core that the process may run on,
   * up to the whole cores in its container's CPU limit.
   */
  readonly threads?: number;
}

/**
 * The default export of a backend's package.
 * @public
 */
export interface Backend<C extends Client = Client, O extends ClientOptions = ClientOptions> {
  readonly name: string;
  /** Called by `createClient`, which first checks the common options. */
  connect(options: O): Promise<C>;
}

/**
 * Whether a backend can be used here, and if not, why.
 * @public
 */
export interface BackendStatus {
  readonly name: string;
  readonly usable: boolean;
  readonly code?: ErrorCode;
  readonly reason?: string;
  readonly fix?: string;
}
