import type { AbortOptions, CompileOptions, DType, Executable, Program } from '@tensorport/core';
import {
  type Driver,
  DriverClient,
  invalidArgument,
  isBytes,
  signalOf,
} from '@tensorport/core/backend';
import type {
  CudaClient,
  CudaDevice,
  CudaModule,
  CudaProgram,
  PinnedArray,
  Scope,
  ScopeOptions,
} from './api.js';
import type { Belongings } from './belongings.js';
import { includesOwnHeaders } from './compile/index.js';
import { CACHES_KERNEL, type Settings, textOf } from './compiler.js';
import { declarationOf } from './declaration.js';
import type { Gpu } from './gpu.js';
import { loadModule } from './module.js';
import { allocatePinned } from './pinned.js';
import { runScope, runScopeSync } from './scope.js';
import type { Site } from './site.js';

export class CudaDriverClient extends DriverClient implements CudaClient {
  declare readonly devices: readonly CudaDevice[];
  readonly #sites: readonly Site[];

  constructor(driver: Driver, gpus: readonly Gpu[], belongings: Belongings) {
    super(driver);
    this.#sites = this.devices.map((device, at) => {
      return { device, gpu: gpus[at] as Gpu, belongings };
    });
  }

  scope<T>(task: (scope: Scope) => T | Promise<T>, options?: ScopeOptions): Promise<T> {
    return this.perform(options, (signal) =>
      runScope(this.#site(options), checkTask(task), signal),
    );
  }

  scopeSync<T>(task: (scope: Scope) => T, options?: ScopeOptions): T {
    this.checkOpen();
    const signal = signalOf(options);
    return runScopeSync(this.#site(options), checkTask(task), signal);
  }

  loadModule(image: unknown, options?: AbortOptions): Promise<CudaModule> {
    const gpus = this.#sites.map(({ gpu }) => gpu);
    return this.perform(options, () => loadModule(this.#site(), gpus, image));
  }

  pinned<D extends DType>(
    dtype: D,
    length: number,
    options?: AbortOptions,
  ): Promise<PinnedArray<D>> {
    return this.perform(options, (signal) => allocatePinned(this.#site(), dtype, length, signal));
  }

  override async compile(program: Program, options?: CompileOptions): Promise<Executable> {
    this.checkOpen();
    signalOf(options);
    if (!this.formats.includes(program?.format)) return super.compile(program, options);
    const { format, source } = program;
    if (typeof source !== 'string' && !isBytes(source)) return super.compile(program, options);
    const declared = { format, source, ...declarationOf(program as CudaProgram) };
    const readsFiles = format === 'cuda' && includesOwnHeaders(textOf(source));
    if (typeof declared.grid !== 'function' && !readsFiles) return super.compile(declared, options);
    // No key could tell apart two closures with the same text, or two versions of a header.
    const settings: Settings = {
      ...options,
      cache: false,
      [CACHES_KERNEL]: options?.cache !== false,
    };
    return super.compile(declared, settings);
  }

  #site({ device = this.devices[0] }: ScopeOptions = {}): Site {
    const site = this.#sites.find((candidate) => candidate.device === device);
    if (site) return site;
    throw invalidArgument('device', "one of this client's devices", device);
  }
}

function checkTask<F>(task: F): F {
  if (typeof task === 'function') return task;
  throw invalidArgument('the task', 'a function that takes the scope', task);
}
