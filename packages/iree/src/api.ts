import type {
  AbortOptions,
  Client,
  ClientOptions,
  CompileOptions,
  Executable,
  Program,
  Resource,
  TensorSpec,
} from '@tensorport/core';

/**
 * A way to run modules: on the CPU's cores, on the calling thread alone, or on a GPU.
 * @public
 */
export type IreeDriver = 'local-task' | 'local-sync' | 'vulkan' | 'cuda';

/**
 * A driver's devices on this machine, or why it has none.
 * @public
 */
export interface IreeDriverStatus {
  readonly driver: IreeDriver;
  /** Their names. A client's `device` is a position here. */
  readonly devices: readonly string[];
  readonly reason?: string;
  readonly fix?: string;
}

/**
 * The processor to compile for.
 * @public
 */
export interface CompileTarget {
  /** LLVM's name for a CPU, such as `x86-64-v3`, `znver4` or `neoverse-n1`. Default: this one. */
  readonly cpu?: string;
  /** An LLVM triple, such as `aarch64-linux-gnu`. With no `cpu`, it means a generic one. */
  readonly triple?: string;
  /** IREE's name for a GPU, such as `sm_90` on CUDA or `rdna3` on Vulkan. */
  readonly gpu?: string;
}

/**
 * The options of an IREE client. Only `local-task` uses `threads`.
 * @public
 */
export interface IreeClientOptions extends ClientOptions {
  /** Default: `local-task`. */
  readonly driver?: IreeDriver;
  /** Which of the driver's devices to use. Default: 0. */
  readonly device?: number;
  /** What to compile for when a call names no target. Default: this CPU, or any recent GPU. */
  readonly target?: CompileTarget;
}

/**
 * The files that hold a module's parameters, by scope. The scope with no name is `''`. Each is a
 * parameter archive, a safetensors file or a GGUF file, and is read whole when the module loads.
 * @public
 */
export type IreeParameters = Readonly<Record<string, string | URL | readonly (string | URL)[]>>;

/**
 * Options of compiling on an IREE client.
 * @public
 */
export interface IreeCompileOptions extends CompileOptions {
  /** Another processor to compile StableHLO for. The result can be saved even if it cannot run. */
  readonly target?: CompileTarget;
  /** More flags for `iree-compile`. They override the backend's own. */
  readonly flags?: readonly string[];
  /** A saved executable holds the absolute paths of these files, and not their contents. */
  readonly parameters?: IreeParameters;
}

/**
 * Options of loading a module.
 * @public
 */
export interface IreeModuleOptions extends AbortOptions {
  readonly parameters?: IreeParameters;
  /**
   * The shape of each input, by function. Dynamic sizes that have one name must be equal, and those
   * with different names may differ. Default: the function is tried on small inputs, to find out.
   */
  readonly shapes?: Readonly<Record<string, readonly TensorSpec['shape'][]>>;
}

/**
 * A function that a module exports.
 * @public
 */
export interface IreeFunction {
  readonly name: string;
  /** Its types as the module records them. */
  readonly signature: string;
  /** Absent, like `outputs`, if it takes or gives something that no tensor can stand for. */
  readonly inputs?: readonly TensorSpec[];
  readonly outputs?: readonly TensorSpec[];
}

/**
 * A loaded `.vmfb`. Its functions share its state, and their runs never overlap.
 * @public
 */
export interface IreeModule extends Resource {
  readonly functions: readonly IreeFunction[];
  /** The function with this name. The module owns it, and gives the same one each time. */
  executable(name: string): Executable;
}

/**
 * A client of one of IREE's devices.
 * @public
 */
export interface IreeClient extends Client {
  readonly driver: IreeDriver;
  compile(program: Program, options?: IreeCompileOptions): Promise<Executable>;
  /**
   * Loads a `.vmfb` from a path, a file URL or bytes. That is machine code: load only what you
   * trust. Leave bytes unchanged until the promise settles: they are copied in slices.
   */
  loadModule(source: string | URL | Uint8Array, options?: IreeModuleOptions): Promise<IreeModule>;
}
