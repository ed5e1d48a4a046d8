import type { Executable, Program } from '@tensorport/core';
import { cpuFeatures, type Driver, DriverClient, defaultThreads } from '@tensorport/core/backend';
import type { Addon, BufferHandle } from './addon.js';
import type {
  IreeClient,
  IreeClientOptions,
  IreeCompileOptions,
  IreeDriver,
  IreeModule,
  IreeModuleOptions,
} from './api.js';
import { compilerSettings } from './compile/index.js';
import { IreeCompiler } from './compiler.js';
import { DRIVERS, explainNoDevice } from './drivers.js';
import { IREE_DTYPES } from './element-types.js';
import { IreeBuffers } from './memory.js';
import { loadModule } from './module.js';
import { resolveParameters } from './parameters.js';

/** The release whose runtime the addon links. */
const IREE_VERSION = '3.14.0';

/** Opens a device, and gives it the form that core drives. */
export async function openClient(addon: Addon, options: IreeClientOptions): Promise<IreeClient> {
  const { driver: name = 'local-task', device = 0, threads = await defaultThreads() } = options;
  const target = { ...options.target };
  const { platform } = DRIVERS[name];
  const fingerprint = {
    runtime: `IREE ${IREE_VERSION} on ${platform}`,
    features: await cpuFeatures(),
    settings: compilerSettings(name, target),
  };
  const client = await addon.createClient(name, device, threads).catch((error) => {
    throw explainNoDevice(name, device, error);
  });
  const { handle, deviceName, hasHostMemory } = client;
  return new DeviceClient(name, {
    backend: 'iree',
    platform,
    devices: [{ id: device, kind: hasHostMemory ? 'cpu' : deviceName, hasHostMemory }],
    dtypes: IREE_DTYPES,
    memory: new IreeBuffers(addon, client),
    compiler: new IreeCompiler(addon, handle, { driver: name, target }, fingerprint),
    dispose() {
      addon.release(handle);
      return addon.disposalsDone();
    },
  });
}

class DeviceClient extends DriverClient implements IreeClient {
  readonly #compiler: IreeCompiler;

  constructor(
    readonly driver: IreeDriver,
    opened: Driver<BufferHandle> & { readonly compiler: IreeCompiler },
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
