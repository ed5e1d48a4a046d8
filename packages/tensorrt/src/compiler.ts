import type { Program } from '@tensorport/core';
import {
  allocateBytes,
  type CompilerDriver,
  checkOptionNames,
  type DriverTensor,
  type Fingerprint,
  inSlices,
  invalidArgument,
  paced,
  SLICE_BYTES,
  TensorportError,
} from '@tensorport/core/backend';
import type { Allocation, Gpu } from '@tensorport/cuda/backend';
import type { TensorRtCompileOptions, TensorRtProgram } from './api.js';
import { buildWith } from './compile/index.js';
import { settingsOf } from './compile/settings.js';
import { Engine, type LoadOptions, type Site } from './engine.js';
import { TensorRtDriverExecutable } from './executable.js';

/** Core keeps `cache` from a driver, but it also covers the runtime's own cache. */
export const UNCACHED = Symbol('uncached');

export type Settings = TensorRtCompileOptions & { readonly [UNCACHED]?: boolean };
type Constants = readonly DriverTensor<Allocation>[];

const LOAD_OPTIONS = ['entryPoint', 'donatable', 'signal'];
const BUILD_OPTIONS = ['shapes', 'workspaceBytes', 'optimizationLevel', ...LOAD_OPTIONS];

/** Such as `8.9`. */
export function capabilityOf({ arch }: Gpu): string {
  return arch.replace(/^sm_(\d+)(\d)$/, '$1.$2');
}

/** Builds plans and loads them. A saved executable is its plan. */
export class TensorRtCompilerDriver implements CompilerDriver<Allocation> {
  readonly formats: readonly string[];
  readonly cachedFormats = ['onnx'];
  readonly kernels = {};
  readonly fingerprint: Fingerprint;
  /** Each has an execution context, which holds device memory for all of a plan's activations. */
  readonly concurrentRuns = 4;
  readonly #site: Site;

  constructor(site: Site) {
    const { library, gpu } = site;
    this.#site = site;
    this.formats = library.canBuild ? ['onnx', 'plan'] : ['plan'];
    this.fingerprint = {
      runtime: `tensorrt-${library.flavour} ${library.version}`,
      features: [gpu.arch],
      settings: gpu.kind,
    };
  }

  async compile(
    program: Program,
    constants: Constants,
    settings: Settings,
  ): Promise<TensorRtDriverExecutable> {
    const { format, source } = program;
    const names = format === 'plan' ? LOAD_OPTIONS : BUILD_OPTIONS;
    checkOptionNames(settings, names, `compiling the format ${format}`);
    if (typeof source === 'string') {
      throw invalidArgument(`the source of the format ${format}`, "a file's bytes", source);
    }
    if ((settings.entryPoint ?? 'main') !== 'main') {
      throw new TensorportError('NOT_FOUND', 'a plan has one entry point, which is main.');
    }
    const plan =
      format === 'plan' ? source : await this.#build(program as TensorRtProgram, settings);
    return this.load(plan, constants, {
      signal: settings.signal,
      keepsKernels: !settings[UNCACHED],
    });
  }

  async load(
    plan: Uint8Array,
    constants: Constants,
    options?: LoadOptions,
  ): Promise<TensorRtDriverExecutable> {
    const engine = await Engine.load(this.#site, plan, options);
    try {
      return new TensorRtDriverExecutable(engine, plan, constants);
    } catch (error) {
      engine.release();
      throw error;
    }
  }

  async #build({ source, externalData }: TensorRtProgram, settings: Settings): Promise<Uint8Array> {
    const { library, gpu } = this.#site;
    const { shapes, workspaceBytes, optimizationLevel, signal } = settings;
    if (library.flavour === 'enterprise' && gpu.id !== 0) {
      throw new TensorportError(
        'UNSUPPORTED',
        `TensorRT 11 builds here only for GPU 0, not ${gpu.id}.`,
        {
          fix: 'Put that GPU first in CUDA_VISIBLE_DEVICES.',
        },
      );
    }
    const checked = settingsOf({
      shapes,
      workspaceBytes,
      optimizationLevel,
      computeCapabilities: library.flavour === 'rtx' ? [capabilityOf(gpu)] : undefined,
      externalData: externalData?.folder,
    });
    using built = await buildWith(library, source, checked, { signal });
    // Core may still read a saved executable after its release, so the plan is in ordinary memory.
    const plan = allocateBytes(built.size);
    const copy = (start: number, end: number): void =>
      plan.set(built.bytes.subarray(start, end), start);
    await paced(inSlices(plan.length, SLICE_BYTES, copy), signal);
    return plan;
  }
}
