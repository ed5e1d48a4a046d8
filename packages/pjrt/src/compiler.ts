import { type ErrorCode, type Kernels, type Program, TensorportError } from '@tensorport/core';
import {
  type CompilerDriver,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  isShortage,
  messageOf,
  paced,
  readStableHlo,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, NativeClient, NativeExecutable } from './addon.js';
import type { PjrtCompileOptions } from './api.js';
import {
  checkCompileOptions,
  encodeCompileOptions,
  type Overrides,
  overridesFor,
  withoutRefused,
} from './compile-options.js';
import { NEGATIVE_PADDING } from './convolutions.js';
import { withCorrections } from './corrections.js';
import { buffersOf, PjrtDriverExecutable } from './executable.js';
import { checkCollectives, type Placement, placementOf } from './placement.js';
import { INTEGER_POWER } from './powers.js';

/** Some of the compiler's messages quote the whole program. */
const MAX_MESSAGE_LENGTH = 4000;

const SHARDING_FIX =
  'If it is sharded, leave shardy out, and pass as many partitions as it was exported for.';

const CORRECTIONS = [NEGATIVE_PADDING, INTEGER_POWER];

type Constants = readonly DriverTensor<BufferHandle>[];

interface Settings {
  readonly placement: Placement;
  readonly overrides: Overrides;
  readonly constants: readonly BufferHandle[];
}

export class PjrtCompilerDriver implements CompilerDriver<BufferHandle> {
  readonly formats = ['stablehlo', 'pjrt-executable'];
  readonly cachedFormats = ['stablehlo'];
  /** One runs while the next waits on the lane, so that a busy event loop leaves no gap. */
  readonly concurrentRuns = 2;
  readonly #addon: Addon;
  readonly #client: NativeClient;
  #overrides: Overrides;

  constructor(
    addon: Addon,
    client: NativeClient,
    readonly kernels: Kernels,
    readonly fingerprint: Fingerprint,
    pluginOverrides: Overrides,
  ) {
    this.#addon = addon;
    this.#client = client;
    this.#overrides = { ...overridesFor(client.platform), ...pluginOverrides };
  }

  async compile(
    { format, source }: Program,
    constants: Constants,
    options: PjrtCompileOptions,
  ): Promise<PjrtDriverExecutable> {
    const overrides = checkCompileOptions(options);
    const { entryPoint = 'main', donatable = [], signal } = options;
    if (entryPoint !== 'main') {
      throw new TensorportError(
        'UNSUPPORTED',
        `entryPoint must be "main" on PJRT, but is ${JSON.stringify(entryPoint)}.`,
        { fix: 'Rename the function.' },
      );
    }
    if (format === 'stablehlo') {
      const program = await paced(readStableHlo(source), signal);
      if (program.hasCroppingWindow) throw croppingWindow();
      const code = await paced(program.spellOut(donatable), signal);
      const ids = this.#client.allDevices.map(({ id }) => id);
      const placement = placementOf(options, ids, contains(code, 'sdy'));
      checkCollectives(program.deviceCount, placement);
      const settings = { placement, overrides, constants: buffersOf(constants) };
      const native = await this.#corrected(await this.#compile('mlir', code, settings), settings);
      return this.#adopt(native, await this.#saveEarly(native));
    }
    if (typeof source !== 'string') return this.load(source, constants);
    throw invalidArgument('the source of a pjrt-executable', 'a Uint8Array', source);
  }

  async load(payload: Uint8Array, constants: Constants): Promise<PjrtDriverExecutable> {
    const loading = this.#addon.load(this.#client.handle, payload, buffersOf(constants));
    const native = await loading.catch((cause: unknown) => {
      throw recoded(cause, 'INCOMPATIBLE_ARTIFACT', 'the plugin cannot load the executable');
    });
    return this.#adopt(native, payload);
  }

  /** A plugin does not list its options, so one of ours that it refuses is dropped from then on. */
  async #compile(
    format: 'mlir' | 'hlo',
    code: Uint8Array,
    { placement, overrides, constants }: Settings,
  ): Promise<NativeExecutable> {
    for (;;) {
      try {
        const options = encodeCompileOptions(placement, { ...this.#overrides, ...overrides });
        return await this.#addon.compile(this.#client.handle, format, code, options, constants);
      } catch (cause) {
        const message = messageOf(cause);
        const blamed = Object.keys(overrides).find((name) => blames(message, name));
        if (blamed !== undefined)
          throw recoded(cause, 'INVALID_ARGUMENT', `overrides.${blamed} is refused`);
        const others = withoutRefused(this.#overrides, message);
        if (!others)
          throw recoded(
            cause,
            'COMPILE_FAILED',
            'the program does not compile',
            placement.shardy || placement.spmd ? SHARDING_FIX : undefined,
          );
        this.#overrides = others;
      }
    }
  }

  /** Takes over `native`, and replaces it if it has an instruction that the CPU would get wrong. */
  async #corrected(native: NativeExecutable, settings: Settings): Promise<NativeExecutable> {
    if (this.#client.platform !== 'cpu') return native;
    const corrections = CORRECTIONS.filter(({ opcode }) => contains(native.program, opcode));
    if (corrections.length === 0) return native;
    let result: NativeExecutable | undefined;
    try {
      const module = await paced(withCorrections(native.format, native.program, corrections));
      // It is optimized and partitioned already, and a pass would fold the padding back in.
      const overrides = { ...settings.overrides, xla_disable_all_hlo_passes: true };
      result = module ? await this.#compile('hlo', module, { ...settings, overrides }) : native;
      return result;
    } finally {
      if (result !== native) this.#addon.release(native.handle);
    }
  }

  /** XLA gives a sort its comparator in the first run, and from then on refuses to serialize it. */
  async #saveEarly({ handle, program }: NativeExecutable): Promise<Uint8Array | undefined> {
    if (!contains(program, 'sort')) return undefined;
    return this.#addon.serialize(handle).catch(() => undefined);
  }

  #adopt(native: NativeExecutable, payload?: Uint8Array): PjrtDriverExecutable {
    return new PjrtDriverExecutable(this.#addon, native, this.#client.platform, payload);
  }
}

/** XLA simplifies it to an operation of the wrong shape, and then ends the process. */
function croppingWindow(): TensorportError {
  const detail = 'XLA cannot compile a reduce_window of one element whose padding only crops.';
  return new TensorportError('UNSUPPORTED', detail, { fix: 'Use stablehlo.slice.' });
}

function contains(bytes: Uint8Array, text: string): boolean {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(text);
}

function blames(message: string, option: string): boolean {
  return message.includes(`option: '${option}'`) || message.includes(`option ${option}`);
}

/** XLA's codes say little about a program, so only a lack of memory keeps its own. */
function recoded(cause: unknown, code: ErrorCode, summary: string, fix?: string): TensorportError {
  if (isShortage(cause)) return cause;
  const message = messageOf(cause).trim();
  const cut = message.length > MAX_MESSAGE_LENGTH ? '…' : '';
  return new TensorportError(code, `${summary}: ${message.slice(0, MAX_MESSAGE_LENGTH)}${cut}`, {
    fix,
  });
}
