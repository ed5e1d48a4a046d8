// What JAX's Python does for its CUDA plugin, which cannot find NVIDIA's wheels by itself.

import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { messageOf, sitePackages, throwIfShortage } from '@tensorport/core/backend';
import type { Addon } from '../addon.js';
import { firstPresent } from './files.js';
import { checkLibrary } from './library.js';

const WHEEL_LAYOUT = /^(?<site>.*)\/jax_plugins\/xla_cuda(?<major>\d+)\/[^/]+$/;

/** The names that JAX's wheels and XLA's own build give it. Only a client can tell its platform. */
const GPU_PLUGIN = /\/(xla_cuda_plugin|(lib)?pjrt_c_api_gpu_plugin)\.so$/;

/** XLA otherwise takes three quarters of each GPU's memory at once. */
const GPU_OPTIONS = { preallocate: false };

/** What a plugin needs from us. The caller's own options go over these. */
export interface PluginDefaults {
  readonly createOptions: Readonly<Record<string, boolean>>;
  readonly overrides: Readonly<Record<string, string>>;
}

/** Loads NVIDIA's libraries if `path` is a CUDA plugin from JAX's wheels, and gives its defaults. */
export async function prepareCuda(addon: Addon, path: string): Promise<PluginDefaults> {
  const file = await realpath(path);
  const createOptions = GPU_PLUGIN.test(file) ? GPU_OPTIONS : {};
  const { site, major } = WHEEL_LAYOUT.exec(file)?.groups ?? {};
  if (site === undefined) return { createOptions, overrides: {} };
  const toolkit = new Toolkit(addon, [site, ...(await sitePackages())], Number(major));
  await toolkit.loadRuntime();
  await toolkit.loadLibraries();
  const root = await toolkit.findCompiler();
  return { createOptions, overrides: root ? { xla_gpu_cuda_data_dir: root } : {} };
}

/** One major version of CUDA, as pip spreads it over site-packages folders. */
class Toolkit {
  readonly #addon: Addon;
  readonly #sites: readonly string[];
  readonly #major: number;

  constructor(addon: Addon, sites: readonly string[], major: number) {
    this.#addon = addon;
    this.#sites = [...new Set(sites)];
    this.#major = major;
  }

  /** Without the runtime, the plugin prints as it loads, and then blames the GPU. */
  async loadRuntime(): Promise<void> {
    const name = `libcudart.so.${this.#major}`;
    const paths = this.#placesOf('cuda_runtime', `lib/${name}`);
    const path = await firstPresent(paths);
    if (path) await checkLibrary(path);
    await this.#addon.preloadLibrary(path ?? name, {}).catch((cause: unknown) => {
      throwIfShortage(`${name} cannot be loaded`, cause);
      const tried = path ?? `${paths.join(', ')} and the system's libraries`;
      throw new TensorportError(
        'RUNTIME_NOT_FOUND',
        `the CUDA plugin needs ${name}. Tried ${tried}: ${messageOf(cause)}.`,
        { cause, fix: `Run \`pip install "jax-cuda${this.#major}-plugin[with-cuda]"\`.` },
      );
    });
  }

  /** The plugin opens each by name when a program needs it, and then gets the copy loaded here. */
  async loadLibraries(): Promise<void> {
    for (const [component, name] of librariesOf(this.#major)) {
      const path = await firstPresent(this.#placesOf(component, `lib/${name}`));
      if (!path) continue;
      await checkLibrary(path);
      // Most programs need few of them, and the system may have a copy that does load.
      await this.#addon
        .preloadLibrary(path, {})
        .catch((cause: unknown) => throwIfShortage(`${path} cannot be loaded`, cause));
    }
  }

  /** The folder with `bin/ptxas` and `nvvm/libdevice`, unless the user has told XLA of one. */
  async findCompiler(): Promise<string | undefined> {
    const { XLA_FLAGS, CUDA_ROOT } = process.env;
    if (XLA_FLAGS?.includes('xla_gpu_cuda_data_dir')) return undefined;
    if (CUDA_ROOT) return CUDA_ROOT;
    const ptxas = await firstPresent(this.#placesOf('cuda_nvcc', 'bin/ptxas'));
    return ptxas && dirname(dirname(ptxas));
  }

  /** CUDA 12 has a folder for each component. From 13 on, most of them share one. */
  #placesOf(component: string, file: string): string[] {
    const folders = [`cu${this.#major}`, component];
    return this.#sites.flatMap((site) => folders.map((name) => join(site, 'nvidia', name, file)));
  }
}

/** Each library with its component, after those that it depends on. */
function librariesOf(major: number): [component: string, name: string][] {
  return [
    ['nvjitlink', `libnvJitLink.so.${major}`],
    ['cuda_nvrtc', `libnvrtc.so.${major}`],
    ['cublas', `libcublasLt.so.${major}`],
    ['cublas', `libcublas.so.${major}`],
    ['nccl', 'libnccl.so.2'],
    ['cuda_cupti', `libcupti.so.${major}`],
    ['cusparse', 'libcusparse.so.12'],
    ['cusolver', `libcusolver.so.${major - 1}`],
    ['cufft', `libcufft.so.${major - 1}`],
    ['nvshmem', 'libnvshmem_host.so.3'],
    ['cudnn', 'libcudnn.so.9'],
  ];
}
