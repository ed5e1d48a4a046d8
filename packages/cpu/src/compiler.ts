import { constants as limits } from 'node:buffer';
import type { CompileOptions, DenseKernel, Kernel, Kernels, Program } from '@tensorport/core';
import {
  type CompilerDriver,
  checkConstants,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  paced,
  type Steps,
  stage,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, ClientHandle } from './addon.js';
import { CpuDriverExecutable } from './executable.js';
import { readPayload } from './payload.js';
import { optimize } from './program/optimize.js';
import { malformed, readProgram } from './program/read.js';
import { type Signature, signatureOf } from './program/signature.js';
import { type Tape, writeTape } from './program/tape.js';
import { listTensors } from './tensor-list.js';

type Constants = readonly DriverTensor<BufferHandle>[];

interface Prepared {
  readonly tape: Tape;
  readonly signature: Signature;
  readonly targets: ReadonlySet<unknown>;
}

/** Loads programs of steps. That is quicker than reading a cache would be. */
export class CpuCompilerDriver implements CompilerDriver<BufferHandle> {
  readonly formats = ['steps'];
  readonly cachedFormats = [];
  /** The addon can let runs overtake and step together only if it has them. */
  readonly concurrentRuns = 128;
  readonly fingerprint: Fingerprint;
  readonly #addon: Addon;
  readonly #client: ClientHandle;

  constructor(
    addon: Addon,
    client: ClientHandle,
    readonly kernels: Kernels,
  ) {
    this.#addon = addon;
    this.#client = client;
    const features = Object.values(kernels).map(featureOf);
    this.fingerprint = { runtime: 'tensorport cpu', features, settings: '' };
  }

  async compile(
    { source }: Program,
    constants: Constants,
    { entryPoint = 'main', signal }: CompileOptions,
  ): Promise<CpuDriverExecutable> {
    if (entryPoint !== 'main') {
      throw invalidArgument('entryPoint', "'main', since steps are one function", entryPoint);
    }
    const text = typeof source === 'string' ? source : decode(source);
    const { tape, signature, targets } = await paced(prepare(text), signal);
    checkConstants(signature.parameters, constants);
    const [addon, client] = [this.#addon, this.#client];
    using entries = await stage(addon, tape.entries, signal);
    const handle = await addon.load(client, entries.handle, tape.texts, listTensors(constants, []));
    const used = Object.values(this.kernels).filter(({ target }) => targets.has(target));
    const description = { ...signature, source: text, features: used.map(featureOf) };
    return new CpuDriverExecutable(addon, client, handle, description);
  }

  async load(payload: Uint8Array, constants: Constants): Promise<CpuDriverExecutable> {
    return this.compile({ format: 'steps', source: readPayload(payload) }, constants, {});
  }
}

function* prepare(source: string): Steps<Prepared> {
  const { program, targets } = yield* readProgram(source);
  const signature = signatureOf(program);
  const optimized = yield* optimize(program);
  const tape = yield* writeTape({ ...optimized, sizeCount: program.sizeCount });
  return { tape, signature, targets };
}

function decode(source: Uint8Array): string {
  if (source.length > limits.MAX_STRING_LENGTH) throw malformed('it is too long for a string');
  return Buffer.from(source.buffer, source.byteOffset, source.length).toString();
}

/** Names a kernel with the layout of its weights, which is all that a saved program asks of a CPU. */
function featureOf(kernel: Kernel & Partial<DenseKernel>): string {
  const { target, dtype, weightDType, panelWidth, depthPerStep } = kernel;
  if (panelWidth === undefined) return target;
  return `${target} (${dtype} by ${weightDType} in panels of ${panelWidth} x ${depthPerStep})`;
}
