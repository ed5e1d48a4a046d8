import type { CompileOptions, Program } from '@tensorport/core';
import {
  type CompilerDriver,
  checkOptionNames,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  TensorportError,
} from '@tensorport/core/backend';
import { compileKernel } from './compile/index.js';
import { openNvrtc } from './compile/nvrtc.js';
import type { Declaration } from './declaration.js';
import { CudaDriverExecutable } from './executable.js';
import type { Gpu } from './gpu.js';
import { Code } from './module.js';
import { readPayload } from './payload.js';
import { checkImageSize } from './signature.js';
import type { Allocation } from './stream.js';

/** Set where core cannot cache the executable, so that NVRTC's result is cached in its place. */
export const CACHES_KERNEL = Symbol('caches kernel');

export type Settings = CompileOptions & { readonly [CACHES_KERNEL]?: boolean };

const OPTION_NAMES = ['entryPoint', 'donatable', 'constants', 'cache', 'signal'];

type Constants = readonly DriverTensor<Allocation>[];

export function textOf(source: Program['source']): string {
  checkImageSize(source.length);
  return typeof source === 'string' ? source : new TextDecoder().decode(source);
}

/** Makes executables of programs whose declarations the client has checked. */
export class CudaCompilerDriver implements CompilerDriver<Allocation> {
  readonly formats = ['cuda', 'ptx', 'cubin'];
  readonly cachedFormats = ['cuda'];
  readonly kernels = {};
  readonly concurrentRuns = 4;
  readonly fingerprint: Fingerprint;
  readonly #gpus: readonly Gpu[];

  constructor(gpus: readonly Gpu[]) {
    this.#gpus = gpus;
    const features = [...new Set(gpus.map(({ arch }) => arch))];
    this.fingerprint = { runtime: 'CUDA', features, settings: '' };
  }

  async compile(
    program: Program,
    constants: Constants,
    settings: Settings,
  ): Promise<CudaDriverExecutable> {
    checkOptionNames(settings, OPTION_NAMES, 'compile on a CUDA client');
    const { entryPoint = 'main' } = settings;
    const code = await this.#build(program, settings);
    return this.#wrap(code, entryPoint, program as Program & Declaration, constants);
  }

  async load(payload: Uint8Array, constants: Constants): Promise<CudaDriverExecutable> {
    const { name, declaration, image } = readPayload(payload);
    return this.#wrap(await Code.load(this.#gpus, image), name, declaration, constants);
  }

  async #build({ format, source }: Program, settings: Settings): Promise<Code> {
    checkImageSize(source.length);
    if (format === 'cubin') {
      if (typeof source !== 'string') return Code.load(this.#gpus, source);
      throw invalidArgument('the source of a cubin', 'a Uint8Array', source);
    }
    const text = textOf(source);
    if (format === 'ptx') return Code.load(this.#gpus, text);
    // GPUs of different kinds, and one that is newer than NVRTC, take the PTX for the oldest.
    const [first, ...others] = this.fingerprint.features;
    const { architectures } = await openNvrtc();
    const isKnown = architectures.some((number) => `sm_${number}` === first);
    const arch = isKnown && others.length === 0 ? first : undefined;
    const cache = settings[CACHES_KERNEL] ?? false;
    const { ptx, cubin } = await compileKernel(text, { arch, cache, signal: settings.signal });
    return Code.loadBest(this.#gpus, ptx, cubin);
  }

  #wrap(
    code: Code,
    wanted: string,
    declared: Declaration,
    constants: Constants,
  ): CudaDriverExecutable {
    const { inputs, outputs, scalars, grid, block, sharedMemory } = declared;
    const declaration = { inputs, outputs, scalars, grid, block, sharedMemory };
    try {
      return new CudaDriverExecutable(
        this.#gpus,
        code,
        chooseKernel(code, wanted),
        declaration,
        constants,
      );
    } catch (error) {
      code.release();
      throw error;
    }
  }
}

/** C++ allows no kernel to be called `main`, so that name stands for the only one. */
function chooseKernel({ names }: Code, wanted: string): string {
  if (wanted !== 'main' || names.includes(wanted)) return wanted;
  if (names.length === 1) return names[0] as string;
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `the program must have one kernel, but has ${names.length}: [${names.join(', ')}].`,
    { fix: 'Name one in entryPoint.' },
  );
}
