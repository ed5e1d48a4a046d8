import type { Binding } from './binding.js';
import type { Build } from './build.js';
import { install } from './install.js';

/** The name of a CUresult in cuda.h. */
export type CudaError = `CUDA_ERROR_${string}`;

/** The controls of the double, which all threads of a process share. */
class Double {
  /** The path of the stand-in for libcuda. */
  readonly library: string;
  /** Compile and link a program against cuda.h, cuda_double.h and the double. They go last. */
  readonly compilerFlags: readonly string[];
  /** The URL that a child process or a worker imports first, as with `node --import`. */
  readonly register = new URL('../dist/register.js', import.meta.url).href;
  readonly #binding: Binding;

  constructor(build: Build, binding: Binding) {
    this.library = build.library;
    this.compilerFlags = build.compilerFlags;
    this.#binding = binding;
  }

  /**
   * Throws if there has been misuse since the last call, or if anything is still alive. Pass
   * `leaks: false` while a client is open.
   */
  verify({ leaks = true } = {}): void {
    const leaked = leaks ? this.live().map((resource) => `leak: ${resource}`) : [];
    const findings = [...lines(this.#binding.takeMisuse()), ...leaked];
    if (findings.length > 0) {
      throw new Error(`The CUDA driver was misused:\n  ${findings.join('\n  ')}`);
    }
  }

  /** Describes all that is not yet given back, such as `'64 bytes of device memory'`. */
  live(): string[] {
    return lines(this.#binding.liveResources());
  }

  /** How often a function was called. `'pageable'` counts copies to or from pageable memory. */
  count(name: string): number {
    return this.#binding.count(name);
  }

  /** Lets `skip` calls of a function such as `'cuMemAllocAsync'` pass, and fails the next `times`. */
  failCall(name: string, error: CudaError, { skip = 0, times = 1 } = {}): void {
    this.#binding.failCall(name, this.#codeOf(error), skip, Math.min(times, 2 ** 53));
  }

  /** Makes the next kernel fault. Its context fails every call until its last release. */
  faultNextKernel(error: CudaError = 'CUDA_ERROR_ILLEGAL_ADDRESS'): void {
    this.#binding.faultNextKernel(this.#codeOf(error));
  }

  /** Sets the longest delay of an operation, which is 2 ms at first. Benchmarks set 0. */
  setDelay(milliseconds: number): void {
    this.#binding.setDelay(milliseconds * 1000);
  }

  /** Sets the size of each device's memory, which is 2 GiB at first. */
  setMemory(bytes: number): void {
    this.#binding.setMemory(bytes);
  }

  /** Keeps all work pending until the result is disposed. A call that waits for it blocks. */
  hold(): Disposable {
    this.#binding.hold(1);
    return { [Symbol.dispose]: () => this.#binding.hold(0) };
  }

  /** Undoes every setting and injected failure, and zeroes the counts. */
  reset(): void {
    this.#binding.resetControls();
  }

  #codeOf(error: CudaError): number {
    for (let code = 1; code < 1000; code++) {
      if (this.#binding.errorName(code) === error) return code;
    }
    throw new Error(`cuda.h has no ${error}.`);
  }
}

export type { Double };

/** Builds the double once, and makes it the driver of this process and of its children. */
export async function useDouble(): Promise<Double> {
  const { build, binding } = await install();
  binding.recordMisuse();
  return new Double(build, binding);
}

function lines(text: string): string[] {
  return text.split('\n').filter(Boolean);
}
