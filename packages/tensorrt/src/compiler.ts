import type { Program } from '@tensorport/core';
import {
  type CompilerDriver,
  checkOptionNames,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  isBytes,
  TensorportError,
} from '@tensorport/core/backend';
import type { Allocation, Gpu } from '@tensorport/cuda/backend';
import type { PrecisionOptions, TensorRtCompileOptions, TensorRtProgram } from './api.js';
import { originOf } from './compile/external-data.js';
import { build } from './compile/index.js';
import { type OpenModel, openModel } from './compile/model.js';
import { PRECISION_OPTIONS, precisionOf, settingsOf } from './compile/settings.js';
import { Engine, type LoadOptions, type Site } from './engine.js';
import { TensorRtDriverExecutable } from './executable.js';

/** Core keeps `cache` from a driver, but it also covers the runtime's own cache. */
export const UNCACHED = Symbol('uncached');

export type Settings = TensorRtCompileOptions & { readonly [UNCACHED]?: boolean };

/** A symbol, so that the cache's key leaves it out. */
const MODEL = Symbol('model');

type Snapshot = Program & { readonly [MODEL]?: OpenModel };
type Constants = readonly DriverTensor<Allocation>[];

const LOAD_OPTIONS = ['entryPoint', 'donatable', 'signal'];
const BUILD_OPTIONS = [
  'shapes',
  'workspaceBytes',
  'optimizationLevel',
  ...PRECISION_OPTIONS,
  ...LOAD_OPTIONS,
];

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
  readonly #precision: Required<PrecisionOptions>;

  constructor(site: Site, precision: Required<PrecisionOptions>) {
    const { library, gpu } = site;
    this.#site = site;
    this.#precision = precision;
    this.formats = library.canBuild ? ['onnx', 'plan'] : ['plan'];
    this.fingerprint = {
      runtime: `tensorrt-${library.flavour} ${library.version}`,
      features: [gpu.arch],
      settings: JSON.stringify([gpu.kind, precision]),
    };
  }

  /** A plan holds its weights, so its name in the cache comes from the very copy that is built. */
  async snapshot(
    program: Program,
    signal: AbortSignal | undefined,
  ): Promise<(Snapshot & Disposable) | undefined> {
    const { format, source, externalData } = program as TensorRtProgram;
    if (format !== 'onnx' || externalData === undefined || !isBytes(source)) return undefined;
    const model = await openModel(this.#site.library.addon, source, originOf(externalData), signal);
    const named = { format, source, externalDigest: model.external?.digest };
    return { ...named, [MODEL]: model, [Symbol.dispose]: model[Symbol.dispose] };
  }

  async compile(
    program: Snapshot,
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
    const plan = format === 'plan' ? source : await this.#build(source, program[MODEL], settings);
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

  async #build(
    source: Uint8Array,
    taken: OpenModel | undefined,
    settings: Settings,
  ): Promise<Uint8Array> {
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
      ...precisionOf(settings, this.#precision),
    });
    using opened = taken ? undefined : await openModel(library.addon, source, undefined, signal);
    using built = await build(library, (taken ?? opened) as OpenModel, checked, { signal });
    return await built.copy(signal);
  }
}
