import type { DType } from '@tensorport/core';
import { type Driver, DTYPES, TensorportError } from '@tensorport/core/backend';
import { type Gpu, type OpenGpus, openGpus } from '@tensorport/cuda/backend';
import type {
  LibraryOptions,
  PrecisionOptions,
  TensorRtClient,
  TensorRtClientOptions,
} from './api.js';
import { TensorRtDriverClient } from './client.js';
import { COMPUTE_CAPABILITIES, precisionOf } from './compile/settings.js';
import { capabilityOf, TensorRtCompilerDriver } from './compiler.js';
import { type Library, openLibrary } from './library.js';

/** Opens a GPU and a library for it, and gives them the form that core drives. */
export async function openClient(options: TensorRtClientOptions): Promise<TensorRtClient> {
  const { device = 0, driver } = options;
  // The GPU comes first: the library is slow to load, and the lean one crashes without a GPU.
  const opened = await openGpus({ driver, devices: [device] });
  try {
    return new TensorRtDriverClient(
      driverOf(opened, await libraryFor(opened.devices[0] as Gpu, options), precisionOf(options)),
    );
  } catch (error) {
    await opened.dispose();
    throw error;
  }
}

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

function driverOf(
  opened: OpenGpus,
  library: Library,
  precision: Required<PrecisionOptions>,
): Driver {
  const { devices, memory, driver } = opened;
  const site = { library, driver, gpu: devices[0] as Gpu, closing: new Set<Promise<void>>() };
  return {
    backend: 'tensorrt',
    platform: 'cuda',
    devices,
    memory,
    dtypes: Object.keys(DTYPES) as DType[],
    compiler: new TensorRtCompilerDriver(site, precision),
    async dispose() {
      await Promise.all(site.closing);
      await library.addon.disposalsDone();
      await opened.dispose();
    },
  };
}
