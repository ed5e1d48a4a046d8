import {
  bytesOf,
  invalidArgument,
  isBytes,
  quote,
  TensorportError,
} from '@tensorport/core/backend';
import { type KernelLimits, type ModuleHandle, type NativeModule, openAddon } from './addon.js';
import type { CudaModule, Kernel } from './api.js';
import type { Claim } from './belongings.js';
import type { Gpu } from './gpu.js';
import { checkImageSize, type KernelParameter, kernelsIn } from './signature.js';
import type { Site } from './site.js';

/** PTX or a cubin. */
export type Image = string | Uint8Array;

/** A kernel on one GPU. */
export interface Entry extends KernelLimits {
  readonly name: string;
  readonly parameters: readonly KernelParameter[];
  readonly module: ModuleHandle;
  readonly index: number;
}

/** An image on each of a client's GPUs. */
export class Code {
  readonly #kernels: ReadonlyMap<string, readonly KernelParameter[]>;
  readonly #modules = new Map<string, NativeModule>();

  /** The driver takes no length, so reading the image first also proves that it is whole. */
  private constructor(readonly image: Image) {
    this.#kernels = kernelsIn(image);
  }

  static async load(gpus: readonly Gpu[], image: Image): Promise<Code> {
    const code = new Code(image);
    const bytes = typeof image === 'string' ? Buffer.from(image) : image;
    try {
      for (const gpu of gpus) {
        const module = await gpu.withStream(({ handle }) =>
          openAddon().loadModule(handle, bytes, code.names),
        );
        code.#modules.set(gpu.addressSpace, module);
      }
      return code;
    } catch (error) {
      code.release();
      throw error;
    }
  }

  /** Loads the cubin if it suits every GPU, and otherwise has the driver compile the PTX. */
  static async loadBest(gpus: readonly Gpu[], ptx: string, cubin?: Uint8Array): Promise<Code> {
    try {
      if (cubin) return await Code.load(gpus, cubin);
    } catch (error) {
      if ((error as TensorportError).code !== 'INCOMPATIBLE_ARTIFACT') throw error;
    }
    return Code.load(gpus, ptx);
  }

  get names(): string[] {
    return [...this.#kernels.keys()];
  }

  /** The kernel on each GPU, by address space. */
  entries(name: string): Map<string, Entry> {
    const parameters = this.#kernels.get(name);
    if (!parameters) {
      throw new TensorportError(
        'NOT_FOUND',
        `there is no kernel ${quote(name)} among [${this.names.join(', ')}].`,
        { fix: 'Declare it extern "C" __global__, so that C++ leaves its name alone.' },
      );
    }
    const index = this.names.indexOf(name);
    const entries = new Map<string, Entry>();
    for (const [space, { handle, limits }] of this.#modules) {
      const { maxThreads, maxSharedBytes } = limits[index] as KernelLimits;
      entries.set(space, { name, parameters, module: handle, index, maxThreads, maxSharedBytes });
    }
    return entries;
  }

  readonly release = (): void => {
    for (const { handle } of this.#modules.values()) openAddon().release(handle);
  };
}

export async function loadModule(
  home: Site,
  gpus: readonly Gpu[],
  image: unknown,
): Promise<CudaModule> {
  if (typeof image === 'string') return new LoadedModule(home, await Code.load(gpus, image));
  if (isBytes(image)) return new LoadedModule(home, await Code.load(gpus, copyOf(image)));
  const { ptx, cubin } = (image ?? {}) as Record<string, unknown>;
  if (typeof ptx !== 'string' || !(cubin === undefined || isBytes(cubin))) {
    throw invalidArgument('the image', 'PTX, a cubin, or what compileKernel gave', image);
  }
  return new LoadedModule(home, await Code.loadBest(gpus, ptx, cubin && copyOf(cubin)));
}

/** The driver must get the bytes that were read, whatever the caller does with them meanwhile. */
function copyOf(image: Uint8Array): Uint8Array {
  checkImageSize(image.length);
  return bytesOf(image).slice();
}

class LoadedModule implements CudaModule {
  readonly names: readonly string[];
  readonly #code: Code;
  readonly #hold: Hold;

  constructor(site: Site, code: Code) {
    this.names = Object.freeze(code.names);
    this.#code = code;
    this.#hold = { site, claim: site.belongings.claim('module', code.release) };
    this.#hold.claim.heldBy(this.#hold);
  }

  kernel(name: string): Kernel {
    this.#hold.claim.check();
    if (typeof name !== 'string') throw invalidArgument("the kernel's name", 'a string', name);
    return new ModuleKernel(name, this.#hold, this.#code.entries(name));
  }

  dispose(): void {
    this.#hold.claim.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Shared by a module and its kernels, so that any of them keeps the code and the client. */
interface Hold {
  readonly site: Site;
  readonly claim: Claim;
}

export class ModuleKernel implements Kernel {
  readonly #hold: Hold;
  readonly #entries: ReadonlyMap<string, Entry>;

  constructor(
    readonly name: string,
    hold: Hold,
    entries: ReadonlyMap<string, Entry>,
  ) {
    this.#hold = hold;
    this.#entries = entries;
  }

  static open(kernel: unknown, gpu: Gpu): Entry {
    if (typeof kernel !== 'object' || kernel === null || !(#hold in kernel)) {
      throw invalidArgument('the kernel', 'what module.kernel(name) gives', kernel);
    }
    kernel.#hold.claim.check();
    const entry = kernel.#entries.get(gpu.addressSpace);
    if (entry) return entry;
    throw invalidArgument('the kernel', `of a client that has GPU ${gpu.id}`, kernel);
  }
}
