import { type CachedBytes, cachedBytes, stage, TensorportError } from '@tensorport/core/backend';
import type { Gpu } from '@tensorport/cuda/backend';
import type { Addon, ContextHandle, LoansHandle, NativeEngine, Shape } from './addon.js';
import type { Library } from './library.js';

/** Where a client's engines are loaded. */
export interface Site {
  readonly library: Library;
  /** The path of the CUDA driver. */
  readonly driver: string;
  readonly gpu: Gpu;
  /** The engines that are still saving their kernels, which the client's end waits for. */
  readonly closing: Set<Promise<void>>;
}

/** An execution context. It keeps its shapes, so that a run like the last one takes a single call. */
export interface Context {
  readonly handle: ContextHandle;
  shaped?: { readonly key: string; readonly outputs: readonly Shape[] } | undefined;
}

export interface LoadOptions {
  readonly signal?: AbortSignal;
  /** False keeps TensorRT-RTX's runtime cache off the disk. */
  readonly keepsKernels?: boolean | undefined;
}

/** This thread's guard of what runs borrow, for each addon. */
const guards = new WeakMap<Addon, LoansHandle>();

/** A plan on a GPU, with its idle contexts. Core bounds the runs, and so the contexts. */
export class Engine {
  readonly addon: Addon;
  readonly loans: LoansHandle;
  readonly #idle: Context[] = [];
  readonly #cache: CachedBytes | undefined;
  #saved: Uint8Array;

  static async load(site: Site, plan: Uint8Array, options: LoadOptions = {}): Promise<Engine> {
    if (plan.length === 0) throw new TensorportError('INCOMPATIBLE_ARTIFACT', 'the plan is empty.');
    const { library, driver, gpu } = site;
    const { addon } = library;
    const cache = await kernelCache(site, plan, options);
    const kernels = (await cache?.read()) ?? new Uint8Array();
    using stagedPlan = await stage(addon, plan, options.signal);
    using stagedKernels = await stage(addon, kernels, options.signal);
    const staged = [stagedPlan.handle, stagedKernels.handle] as const;
    const native = await addon.loadEngine(library.handle, driver, gpu.id, ...staged);
    const engine = new Engine(site, native, cache, kernels);
    try {
      // TensorRT-RTX compiles for the GPU as it makes the first context.
      engine.giveBack({ handle: await addon.createContext(false, native.handle) });
    } catch (error) {
      addon.release(native.handle);
      throw error;
    }
    await engine.#saveKernels();
    return engine;
  }

  private constructor(
    readonly site: Site,
    readonly native: NativeEngine,
    cache: CachedBytes | undefined,
    saved: Uint8Array,
  ) {
    this.addon = site.library.addon;
    this.loans = guards.get(this.addon) ?? this.addon.guardLoans();
    guards.set(this.addon, this.loans);
    this.#cache = cache;
    this.#saved = saved;
  }

  /** An idle context, and for choice one that already has the shapes of `key`. */
  takeIdle(key: string): Context | undefined {
    const match = this.#idle.findLastIndex(({ shaped }) => shaped?.key === key);
    return this.#idle.splice(match, 1)[0];
  }

  giveBack(context: Context): void {
    this.#idle.push(context);
  }

  /** Runs compile more kernels as they meet new shapes, so those are saved once more. */
  release(): void {
    const { addon, site } = this;
    for (const { handle } of this.#idle.splice(0)) addon.release(handle);
    const closing: Promise<void> = this.#saveKernels(true).then(() => {
      addon.release(this.native.handle);
      site.closing.delete(closing);
    });
    site.closing.add(closing);
  }

  /** A cache that does not work costs only a compile, so this never fails. */
  async #saveKernels(isClosing = false): Promise<void> {
    if (!this.#cache) return;
    try {
      // Nothing says that a cache may be read while the contexts that fill it are being destroyed.
      if (isClosing) await this.addon.disposalsDone();
      const kernels = await this.addon.saveKernels(this.native.handle);
      if (kernels.length === 0 || Buffer.compare(kernels, this.#saved) === 0) return;
      this.#saved = kernels;
      await this.#cache.write(kernels);
    } catch {}
  }
}

async function kernelCache(
  { library, gpu }: Site,
  plan: Uint8Array,
  { signal, keepsKernels = true }: LoadOptions,
): Promise<CachedBytes | undefined> {
  if (library.flavour !== 'rtx' || !keepsKernels) return undefined;
  return cachedBytes('tensorrt-rtx runtime cache', plan, [library.version, gpu.kind], signal);
}
