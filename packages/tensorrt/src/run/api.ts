import type {
  Client,
  ClientOptions,
  CompileOptions,
  Executable,
  LoadExecutableOptions,
  Program,
} from '@tensorport/core';
import type { BuildPlanOptions, ShapeProfile } from '../build/api.js';
import type { LibraryOptions } from '../library.js';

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
  /** For a model whose weights are in other files. `files` tells the cache when they change. */
  readonly externalData?: {
    readonly folder: string;
    readonly files: readonly {
      readonly path: string;
      readonly size: number;
      readonly modified: number;
    }[];
  };
}

/**
 * Options of compiling. Those of a build apply only to the format `onnx`.
 * @public
 */
export interface TensorRtCompileOptions
  extends CompileOptions,
    Pick<BuildPlanOptions, 'shapes' | 'workspaceBytes' | 'optimizationLevel'> {}

/**
 * Options of a TensorRT client.
 * @public
 */
export interface TensorRtClientOptions extends ClientOptions, LibraryOptions {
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
