import type { Client, ClientOptions } from '@tensorport/core';

/**
 * A build of the vector routines. `baseline` is SSE2 on x86-64, and NEON on arm64.
 * @public
 */
export type InstructionSet = 'avx512' | 'avx2' | 'sse4' | 'baseline';

/**
 * The options of a cpu client.
 * @public
 */
export interface CpuClientOptions extends ClientOptions {
  /**
   * The build to run, which this CPU must have. Default: the best. `none` runs the best too, but
   * offers no fused kernels, so that a model runs as primitives alone.
   */
  readonly kernels?: InstructionSet | 'none';
}

/**
 * A client of the cpu backend.
 * @public
 */
export interface CpuClient extends Client {
  /** The build that it runs. */
  readonly instructionSet: InstructionSet;
}

/**
 * The `runtime` of a cpu device's `memoryStats()`.
 * @public
 */
export interface CpuStatistics {
  /** How many runs have started. */
  readonly runs: number;
  /** In how many groups that stepped together. A run that goes alone is a group of one. */
  readonly batches: number;
  /** How many of those went ahead of longer ones that had started. */
  readonly overtakes: number;
  /** How many of the pool's threads have been needed so far. */
  readonly threads: number;
  /** The memory for temporaries that is kept for the next run. */
  readonly keptBytes: number;
}
