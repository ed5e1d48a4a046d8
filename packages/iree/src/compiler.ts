import { type Program, TensorportError } from '@tensorport/core';
import {
  type CompilerDriver,
  checkOptionNames,
  checkType,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  paced,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, ClientHandle } from './addon.js';
import type { CompileTarget, IreeCompileOptions, IreeDriver } from './api.js';
import { Bytecode, findFunction } from './bytecode.js';
import { compileStableHlo } from './compile/index.js';
import type { IreeDriverExecutable } from './executable.js';
import { resolveParameters } from './parameters.js';
import { type Recipe, readPayload } from './payload.js';
import { signatureOf } from './signature.js';
import { probeTies } from './sizes/probe.js';
import { needsRooms } from './sizes/rooms.js';
import type { Tie } from './sizes/ties.js';
import { checkVmfb } from './vmfb.js';

type Constants = readonly DriverTensor<BufferHandle>[];

const OPTION_NAMES = Object.keys({
  cache: 0,
  constants: 0,
  donatable: 0,
  entryPoint: 0,
  flags: 0,
  parameters: 0,
  signal: 0,
  target: 0,
} satisfies Record<keyof IreeCompileOptions, 0>);

/** What a client compiles for. */
interface Defaults {
  readonly driver: IreeDriver;
  readonly device: number;
  readonly target: CompileTarget;
}

/** Makes a client's executables, from StableHLO, raw modules and saved ones. */
export class IreeCompilerDriver implements CompilerDriver<BufferHandle> {
  readonly formats = ['stablehlo', 'vmfb'];
  readonly cachedFormats = ['stablehlo'];
  readonly kernels = {};
  /** The second waits on the lane, so that it starts without a turn of the event loop. */
  readonly concurrentRuns = 2;
  readonly #addon: Addon;
  readonly #client: ClientHandle;
  readonly #defaults: Defaults;

  constructor(
    addon: Addon,
    client: ClientHandle,
    defaults: Defaults,
    readonly fingerprint: Fingerprint,
  ) {
    this.#addon = addon;
    this.#client = client;
    this.#defaults = defaults;
  }

  async compile(
    { format, source }: Program,
    constants: Constants,
    options: IreeCompileOptions,
  ): Promise<IreeDriverExecutable> {
    checkOptionNames(options, OPTION_NAMES, 'compile on an IREE client');
    const { entryPoint = 'main', target, flags, signal } = options;
    const common = { entryPoint, parameters: resolveParameters(options.parameters) };
    if (format === 'vmfb') {
      if (typeof source === 'string') throw invalidArgument('a .vmfb', 'a Uint8Array', source);
      const stray = target ?? flags;
      if (stray) throw invalidArgument('target or flags', 'left out for a .vmfb', stray);
      const recipe = { ...common, ...(await this.checkRaw(source, signal)) };
      return this.#build(source, recipe, constants, signal);
    }
    const types = constants.map(({ dtype, shape }) => ({ dtype, shape }));
    const { driver, target: usual } = this.#defaults;
    const processor = { driver, target: target === undefined ? usual : target };
    const request = { ...processor, entryPoint, constants: types, flags, signal };
    const { vmfb, ...facts } = await compileStableHlo(source, request);
    const recipe = { ...common, constants: types, ...facts, ties: [] };
    return this.#build(vmfb, recipe, constants, signal);
  }

  async load(payload: Uint8Array, constants: Constants): Promise<IreeDriverExecutable> {
    const { recipe, vmfb } = readPayload(payload);
    return this.#build(vmfb, recipe, constants, undefined);
  }

  /** Throws unless a raw module is whole and can run here. Gives what is assumed of any such. */
  async checkRaw(
    vmfb: Uint8Array,
    signal: AbortSignal | undefined,
  ): Promise<Omit<Recipe, 'entryPoint' | 'parameters'>> {
    const { features, checksSizes } = await paced(checkVmfb(vmfb), signal);
    this.#refusalFor(features)?.();
    return { constants: [], features, writesInputs: true, ties: checksSizes ? [] : undefined };
  }

  open(vmfb: Uint8Array, signal: AbortSignal | undefined): Promise<Bytecode> {
    return Bytecode.open(this.#addon, this.#client, vmfb, signal);
  }

  /** Finds which dynamic sizes of these functions must agree. */
  async probe(
    vmfb: Uint8Array,
    functions: readonly string[],
    { parameters, constants }: Pick<Recipe, 'parameters' | 'constants'>,
    signal: AbortSignal | undefined,
  ): Promise<Map<string, Tie[]>> {
    const { driver: own, device } = this.#defaults;
    // It reads zeros past the end of an input, so no trial can tell.
    if (own === 'vulkan') return new Map();
    // Small runs are quickest with no workers.
    const driver = own === 'local-task' ? 'local-sync' : own;
    return probeTies(vmfb, { driver, device, parameters, constants, functions }, signal);
  }

  async #build(
    vmfb: Uint8Array,
    recipe: Recipe,
    constants: Constants,
    signal: AbortSignal | undefined,
  ): Promise<IreeDriverExecutable> {
    const { asArguments, asParameters } = splitConstants(recipe, constants);
    using bytecode = await this.open(vmfb, signal);
    const exported = findFunction(bytecode.exports, recipe.entryPoint);
    const signature = signatureOf(exported);
    const checkRunnable = this.#refusalFor(recipe.features);
    const { entryPoint } = recipe;
    const isUnexamined = !recipe.ties && !checkRunnable && needsRooms(signature.inputs);
    const ties = isUnexamined
      ? (await this.probe(vmfb, [entryPoint], recipe, signal)).get(entryPoint)
      : recipe.ties;
    // Initializers run kernels too.
    if (!checkRunnable) await bytecode.start(recipe.parameters, asParameters);
    const binding = { signature, arguments: asArguments, checkRunnable };
    return bytecode.bind(exported, { ...binding, recipe: { ...recipe, ties } });
  }

  /** A function that throws, if code with these features cannot run here. */
  #refusalFor(features: readonly string[]): (() => never) | undefined {
    const missing = features.filter((feature) => !this.fingerprint.features.includes(feature));
    if (missing.length === 0) return undefined;
    const detail = `the module needs ${missing.join(', ')}, which this device lacks.`;
    return () => {
      throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail, {
        fix: 'Run it on the machine that it was compiled for, or compile it for this one.',
      });
    };
  }
}

/** The last constants are those that the module was compiled to read. Any others are arguments. */
function splitConstants(
  recipe: Recipe,
  constants: Constants,
): { asArguments: Constants; asParameters: BufferHandle[] } {
  const count = constants.length - recipe.constants.length;
  if (count < 0) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `the executable was compiled with ${recipe.constants.length} constants, but got ${constants.length}.`,
      { fix: 'Pass them again as constants.' },
    );
  }
  const asParameters = recipe.constants.map((type, key) => {
    const constant = constants[count + key] as Constants[number];
    checkType({ ...type, name: `constant${key}` }, constant);
    return constant.allocation;
  });
  return { asArguments: constants.slice(0, count), asParameters };
}
