import type { AbortOptions, CompileOptions, Executable } from '@tensorport/core';

/**
 * Options of compiling on PJRT.
 * @public
 */
export interface PjrtCompileOptions extends CompileOptions {
  /** How many copies of the program run together. Default: that of `deviceAssignment`, or 1. */
  readonly replicas?: number;
  /** How many devices each replica is split over. Default: that of `deviceAssignment`, or 1. */
  readonly partitions?: number;
  /** Whether XLA splits the program by its shardings. Default: if there are several partitions. */
  readonly spmd?: boolean;
  /** Whether Shardy propagates the shardings, or GSPMD. Default: if the program uses Shardy. */
  readonly shardy?: boolean;
  /**
   * Device ids by replica, then partition. Default: the client's default assignment, except that a
   * program for one device runs wherever its inputs are.
   */
  readonly deviceAssignment?: readonly (readonly number[])[];
  /** Values for XLA's debug options, such as `xla_cpu_enable_fast_math`. */
  readonly overrides?: Readonly<Record<string, string | number | boolean>>;
}

/**
 * What the compiler expects a run to need on each device.
 * @public
 */
export interface ExecutableMemoryStats {
  readonly codeBytes: number;
  readonly argumentBytes: number;
  readonly outputBytes: number;
  /** The part of the outputs that reuses donated arguments. */
  readonly aliasedBytes: number;
  readonly temporaryBytes: number;
  /** 0 where the plugin does not say. */
  readonly peakBytes: number;
}

/**
 * A program compiled by a PJRT plugin. Its `inputs` and `outputs` are those of one device's shard.
 * @public
 */
export interface PjrtExecutable extends Executable {
  readonly replicas: number;
  readonly partitions: number;
  /** The plugin's, which is the same for the same program and options. Undefined if it has none. */
  readonly fingerprint: string | undefined;
  /** The compiler's estimates, such as `flops` and `bytes accessed`. */
  costAnalysis(options?: AbortOptions): Promise<Record<string, number>>;
  memoryStats(options?: AbortOptions): Promise<ExecutableMemoryStats>;
  /**
   * The plugin's own form, for the format `pjrt-executable` and for other PJRT clients. Unlike
   * `serialize` it has no checksum, and loading damaged bytes can end the process.
   */
  serializeRaw(options?: AbortOptions): Promise<Uint8Array>;
}
