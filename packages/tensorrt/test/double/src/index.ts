import { createRequire } from 'node:module';
import { type Double, useDouble } from '@tensorport/cuda-double';
import { type Build, buildDouble } from './build.js';
import { FLAVOURS, type Flavour } from './flavours.js';
import { makePlan, type PlanDescription } from './plan.js';

export { type Flavour, makePlan, type PlanDescription };

/** What the double counts. The first two are what TensorRT-RTX does for each new context. */
export type Counted =
  | 'compile'
  | 'runtimeCacheHit'
  | 'serializeRuntimeCache'
  | 'deserializeRuntimeCache'
  | 'createInferBuilder'
  | 'parse'
  | 'buildSerializedNetwork'
  | 'buildWithTf32'
  | 'createInferRuntime'
  | 'deserializeCudaEngine'
  | 'createExecutionContext'
  | 'setOptimizationProfileAsync'
  | 'setInputShape'
  | 'enqueueV3'
  | 'reallocateOutputAsync';

/** The functions of native/binding.c. */
interface Binding {
  count(event: Counted): number;
  resetCounts(): void;
  liveObjects(): string;
}

/** The controls of one flavour's double, which all threads of a process share. */
class TensorRtDouble {
  /** The double of the driver beneath it, which holds work back and makes calls fail. */
  readonly cuda: Double;
  /** The path of the stand-in for TensorRT's library. */
  readonly library: string;
  /** Compile and link a program against TensorRT's headers and both doubles. They go last. */
  readonly compilerFlags: readonly string[];
  /** The URL that a child process or a worker imports first, as with `node --import`. */
  readonly register = new URL('../dist/register.js', import.meta.url).href;
  readonly #flavour: Flavour;
  readonly #binding: Binding;

  constructor(cuda: Double, flavour: Flavour, build: Build) {
    this.cuda = cuda;
    this.library = build.library;
    this.compilerFlags = build.compilerFlags;
    this.#flavour = flavour;
    this.#binding = createRequire(import.meta.url)(build.binding);
  }

  /** Writes a plan for this flavour. */
  makePlan(description: PlanDescription): Uint8Array {
    return makePlan({ flavour: this.#flavour, ...description });
  }

  /**
   * Throws if TensorRT or the driver has been misused since the last call, or if anything is still
   * alive. Pass `leaks: false` while a client is open.
   */
  verify({ leaks = true } = {}): void {
    this.cuda.verify({ leaks: false });
    const leaked = leaks ? [...this.live(), ...this.cuda.live()] : [];
    if (leaked.length > 0) throw new Error(`These are leaked:\n  ${leaked.join('\n  ')}`);
  }

  /** Describes each of TensorRT's objects that is not yet destroyed, such as `'an engine'`. */
  live(): string[] {
    return this.#binding.liveObjects().split('\n').filter(Boolean);
  }

  /** How often something has happened in this process. */
  count(event: Counted): number {
    return this.#binding.count(event);
  }

  /** Zeroes the counts, and resets the driver's double. */
  reset(): void {
    this.#binding.resetCounts();
    this.cuda.reset();
  }
}

export type { TensorRtDouble };

/** Which library the double stands in for. */
export interface DoubleOptions {
  readonly flavour: Flavour;
  /** What `getInferLibVersion` gives, such as 10600. By default it is that of the headers. */
  readonly version?: number;
  /** Lets contexts run at once with one profile, which the headers forbid. See the README. */
  readonly sharedProfiles?: boolean;
}

/** Builds both doubles once, and makes them the libraries of this process and of its children. */
export async function useTensorRtDouble(options: DoubleOptions): Promise<TensorRtDouble> {
  const { flavour, version = FLAVOURS[flavour].version } = options;
  const cuda = await useDouble();
  const build = await buildDouble(cuda, flavour, version);
  process.env.TENSORPORT_TENSORRT = build.library;
  if (options.sharedProfiles) process.env.TENSORRT_DOUBLE_SHARED_PROFILES = '1';
  else delete process.env.TENSORRT_DOUBLE_SHARED_PROFILES;
  return new TensorRtDouble(cuda, flavour, build);
}
