import type {
  AbortOptions,
  Client,
  ClientOptions,
  CompileOptions,
  Executable,
  LoadExecutableOptions,
  Program,
  Resource,
} from '@tensorport/core';

/**
 * TensorRT-RTX, or TensorRT 11 with its lean runtime.
 * @public
 */
export type Flavour = 'rtx' | 'enterprise';

/**
 * Which TensorRT to use.
 * @public
 */
export interface LibraryOptions {
  /** TensorRT's library, or its folder. Default: `TENSORPORT_TENSORRT`, or else it is looked for. */
  readonly library?: string;
  /** Looks only for this one. Default: the first that is found, TensorRT-RTX before TensorRT 11. */
  readonly flavour?: Flavour;
}

/**
 * Host memory that TensorRT allocated, such as a plan. `dispose()` frees it, unless a view is still
 * reachable. Garbage collection frees it once neither it nor a view is.
 * @public
 */
export interface HostBuffer extends Resource {
  /** In bytes. */
  readonly size: number;
  /** A view of the memory, not a copy. It stays whole after `dispose()`, for whatever reads it. */
  readonly bytes: Uint8Array;
}

/**
 * What TensorRT may do that changes a model's results. Both are off by default.
 * @public
 */
export interface PrecisionOptions {
  /** Lets float32 products and convolutions round their operands to TF32's 10 bits, for speed. */
  readonly allowTf32?: boolean;
  /** Builds a model in which TensorRT replaces a type, such as float64 by float32, and does not refuse it. */
  readonly allowTypeChanges?: boolean;
}

/**
 * The shapes that a plan takes for an input. For an input that holds a shape, they are its values.
 * @public
 */
export interface ShapeRange {
  readonly min: readonly number[];
  /** The one that the plan is tuned for. */
  readonly opt: readonly number[];
  readonly max: readonly number[];
}

/**
 * A range for each dynamic input, by name.
 * @public
 */
export type ShapeProfile = Readonly<Record<string, ShapeRange>>;

/**
 * How far one of TensorRT's phases has come.
 * @public
 */
export interface BuildProgress {
  readonly phase: string;
  /** The phase that this one is a part of. */
  readonly parent?: string;
  /** Steps, from 0 to `total`. */
  readonly completed: number;
  readonly total: number;
}

/**
 * A line of TensorRT's log.
 * @public
 */
export interface LogEntry {
  readonly severity: 'error' | 'warning' | 'info';
  readonly message: string;
}

/**
 * Options of building a plan.
 * @public
 */
export interface BuildPlanOptions extends AbortOptions, LibraryOptions, PrecisionOptions {
  /** One profile, or several. A model with dynamic inputs needs one. */
  readonly shapes?: ShapeProfile | readonly ShapeProfile[];
  /** The most scratch memory that a layer may use. Default: TensorRT's. */
  readonly workspaceBytes?: number;
  /** From 0, the quickest build, to 5. Default: 3. */
  readonly optimizationLevel?: number;
  /** The GPUs to build for, such as `['8.6', '8.9']`. Only TensorRT-RTX takes it. */
  readonly computeCapabilities?: readonly string[];
  /** The folder of the model's external data. Default: the model's own, if it is a file. */
  readonly externalData?: string | URL;
  /** What it throws is ignored. */
  readonly onProgress?: (progress: BuildProgress) => void;
  /** What it throws is ignored. */
  readonly onLog?: (entry: LogEntry) => void;
}

/**
 * A plan, loaded on a GPU.
 * @public
 */
export interface TensorRtExecutable extends Executable {
  /** Each has a range for every input. A run takes one that holds its inputs' shapes. */
  readonly profiles: readonly ShapeProfile[];
}

/**
 * A plan from `buildPlan` or from trtexec, or an ONNX model to build one from.
 * @public
 */
export interface TensorRtProgram extends Program {
  readonly format: 'plan' | 'onnx';
  readonly source: Uint8Array;
  /**
   * For a model whose weights are in other files: their folder, or the bytes of each by the location
   * that the model gives it, in pieces if one array cannot hold them. Bytes must stay as they are until the compile settles.
   */
  readonly externalData?:
    | { readonly folder: string }
    | { readonly contents: Readonly<Record<string, Uint8Array | readonly Uint8Array[]>> };
}

/**
 * Options of compiling. Those of a build apply only to the format `onnx`.
 * @public
 */
export interface TensorRtCompileOptions
  extends CompileOptions,
    PrecisionOptions,
    Pick<BuildPlanOptions, 'shapes' | 'workspaceBytes' | 'optimizationLevel'> {}

/**
 * Options of a TensorRT client. Those of precision are the defaults of its compiles.
 * @public
 */
export interface TensorRtClientOptions extends ClientOptions, LibraryOptions, PrecisionOptions {
  /** The ordinal of the client's one GPU. Default: 0. */
  readonly device?: number;
  /** The CUDA driver's library. Default: `TENSORPORT_CUDA_DRIVER`, or else `libcuda.so.1`. */
  readonly driver?: string;
}

/**
 * A client that runs plans on one GPU. It and a CUDA client there take each other's tensors.
 * @public
 */
export interface TensorRtClient extends Client {
  compile(
    program: TensorRtProgram | Program,
    options?: TensorRtCompileOptions,
  ): Promise<TensorRtExecutable>;
  loadExecutable(
    serialized: Uint8Array,
    options?: LoadExecutableOptions,
  ): Promise<TensorRtExecutable>;
}
