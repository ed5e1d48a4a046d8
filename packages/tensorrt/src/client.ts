import type { Backend, DType, Program } from '@tensorport/core';
import {
  checkOptionNames,
  type Driver,
  DriverClient,
  DTYPES,
  invalidArgument,
  isSize,
  TensorportError,
} from '@tensorport/core/backend';
import { type Gpu, type OpenGpus, openGpus } from '@tensorport/cuda/backend';
import { COMPUTE_CAPABILITIES } from './build/settings.js';
import { type Library, type LibraryOptions, openLibrary } from './library.js';
import type {
  TensorRtClient,
  TensorRtClientOptions,
  TensorRtCompileOptions,
  TensorRtExecutable,
} from './run/api.js';
import { capabilityOf, PlanCompiler, type Settings } from './run/compiler.js';

const OPTION_NAMES = ['library', 'flavour', 'device', 'driver', 'threads', 'signal'];

/** Refusing a GPU here, and not at the first build, lets `createClient()` take another backend. */
async function libraryFor(gpu: Gpu, options: LibraryOptions): Promise<Library> {
  const library = await openLibrary(options);
  const capability = capabilityOf(gpu);
  if (library.flavour !== 'rtx' || COMPUTE_CAPABILITIES.includes(capability)) return library;
  const refuse = (cause?: unknown): never => {
    throw new TensorportError(
      'NO_DEVICE',
      `TensorRT-RTX runs on the compute capabilities ${COMPUTE_CAPABILITIES.join(', ')}, but ${gpu.kind} has ${capability}.`,
      { fix: 'Use TensorRT 11 on that GPU.', cause },
    );
  };
  if (options.flavour) return refuse();
  return openLibrary({ ...options, flavour: 'enterprise' }).catch(refuse);
}

function driverOf(opened: OpenGpus, library: Library): Driver {
  const { devices, memory, driver } = opened;
  const site = { library, driver, gpu: devices[0] as Gpu, closing: new Set<Promise<void>>() };
  return {
    backend: 'tensorrt',
    platform: 'cuda',
    devices,
    memory,
    dtypes: Object.keys(DTYPES) as DType[],
    compiler: new PlanCompiler(site),
    async dispose() {
      await Promise.all(site.closing);
      await library.addon.disposalsDone();
      await opened.dispose();
    },
  };
}

class PlanClient extends DriverClient<TensorRtExecutable> implements TensorRtClient {
  // Core keeps `cache` to itself, but it also covers the runtime's own cache.
  override compile(
    program: Program,
    options?: TensorRtCompileOptions,
  ): Promise<TensorRtExecutable> {
    if (options?.cache !== false) return super.compile(program, options);
    const settings: Settings = { ...options, keepsKernels: false };
    return super.compile(program, settings);
  }
}

/**
 * The TensorRT backend, for `createClient`.
 * @public
 */
const tensorrt: Backend<TensorRtClient, TensorRtClientOptions> = {
  name: 'tensorrt',

  async connect(options: TensorRtClientOptions): Promise<TensorRtClient> {
    checkOptionNames(options, OPTION_NAMES, 'a TensorRT client');
    const { device = 0, driver } = options;
    if (!isSize(device)) throw invalidArgument('device', "a GPU's ordinal, such as 0", device);
    // The GPU comes first: the library is slow to load, and the lean one crashes without a GPU.
    const opened = await openGpus({ driver, devices: [device] });
    try {
      return new PlanClient(driverOf(opened, await libraryFor(opened.devices[0] as Gpu, options)));
    } catch (error) {
      await opened.dispose();
      throw error;
    }
  },
};

export default tensorrt;
