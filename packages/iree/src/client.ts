import type { Executable, Program } from '@tensorport/core';
import { type Driver, DriverClient } from '@tensorport/core/backend';
import type { BufferHandle } from './addon.js';
import type {
  IreeClient,
  IreeCompileOptions,
  IreeDriver,
  IreeModule,
  IreeModuleOptions,
} from './api.js';
import type { IreeCompilerDriver } from './compiler.js';
import { loadModule } from './module.js';
import { resolveParameters } from './parameters.js';

export class IreeDriverClient extends DriverClient implements IreeClient {
  readonly #compiler: IreeCompilerDriver;

  constructor(
    readonly driver: IreeDriver,
    opened: Driver<BufferHandle> & { readonly compiler: IreeCompilerDriver },
  ) {
    super(opened);
    this.#compiler = opened.compiler;
  }

  override async compile(program: Program, options?: IreeCompileOptions): Promise<Executable> {
    if (options?.parameters === undefined) return super.compile(program, options);
    // The cache's key must tell apart the files that one relative path can mean.
    const resolved = { ...options, parameters: resolveParameters(options.parameters) };
    return super.compile(program, resolved);
  }

  loadModule(source: string | URL | Uint8Array, options?: IreeModuleOptions): Promise<IreeModule> {
    return this.perform(options, () =>
      loadModule(this.#compiler, (callee) => this.adopt(callee), source, options),
    );
  }
}
