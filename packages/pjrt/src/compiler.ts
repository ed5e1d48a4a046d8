import { constants as limits } from 'node:buffer';
import { type ErrorCode, type Kernels, type Program, TensorportError } from '@tensorport/core';
import {
  type CompilerDriver,
  type DriverTensor,
  type Fingerprint,
  invalidArgument,
  isShortage,
  messageOf,
} from '@tensorport/core/backend';
import type { Addon, BufferHandle, NativeClient, NativeExecutable } from './addon.js';
import type { PjrtCompileOptions } from './api.js';
import { checkCallGraph } from './call-graph.js';
import {
  checkCompileOptions,
  encodeCompileOptions,
  type Overrides,
  overridesFor,
  withoutRefused,
} from './compile-options.js';
import { markDonors } from './donors.js';
import { buffersOf, PjrtDriverExecutable } from './executable.js';
import { checkCollectives, type Placement, placementOf } from './placement.js';

const { MAX_STRING_LENGTH } = limits;

const BYTECODE_MAGIC = Buffer.from('ML\xefR', 'latin1');

/** Some of the compiler's messages quote the whole program. */
const MAX_MESSAGE_LENGTH = 4000;

const SHARDING_FIX =
  'If it is sharded, leave shardy out, and pass as many partitions as it was exported for.';

type Constants = readonly DriverTensor<BufferHandle>[];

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
    const { entryPoint = 'main', donatable = [] } = options;
    if (entryPoint !== 'main') {
      throw new TensorportError(
        'UNSUPPORTED',
        `entryPoint must be "main" on PJRT, but is ${JSON.stringify(entryPoint)}.`,
        { fix: 'Rename the function.' },
      );
    }
    if (format === 'stablehlo') {
      const program = textOrBytecode(source);
      const code = typeof program === 'string' ? prepareText(program, donatable) : program;
      const ids = this.#client.allDevices.map(({ id }) => id);
      const placement = placementOf(options, ids, code.includes('sdy'));
      if (typeof program === 'string') checkCollectives(program, placement);
      const native = await this.#compile(code, placement, overrides, buffersOf(constants));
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
    code: Uint8Array,
    placement: Placement,
    overrides: Overrides,
    constants: readonly BufferHandle[],
  ): Promise<NativeExecutable> {
    for (;;) {
      try {
        const options = encodeCompileOptions(placement, { ...this.#overrides, ...overrides });
        return await this.#addon.compile(this.#client.handle, code, options, constants);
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

  /** XLA gives a sort its comparator in the first run, and from then on refuses to serialize it. */
  async #saveEarly({ handle, program }: NativeExecutable): Promise<Uint8Array | undefined> {
    if (!Buffer.from(program.buffer, program.byteOffset, program.length).includes('sort'))
      return undefined;
    return this.#addon.serialize(handle).catch(() => undefined);
  }

  #adopt(native: NativeExecutable, payload?: Uint8Array): PjrtDriverExecutable {
    return new PjrtDriverExecutable(this.#addon, native, this.#client.platform, payload);
  }
}

function textOrBytecode(source: string | Uint8Array): string | Buffer {
  if (typeof source === 'string') return source;
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  if (bytes.subarray(0, BYTECODE_MAGIC.length).equals(BYTECODE_MAGIC)) return bytes;
  if (bytes.length > MAX_STRING_LENGTH) {
    const detail = `a program's text has at most ${MAX_STRING_LENGTH} bytes, but this has ${bytes.length}.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Pass it as bytecode.' });
  }
  if (!bytes.subarray(0, 64).includes(0)) return bytes.toString();
  throw new TensorportError('COMPILE_FAILED', 'the program is neither MLIR text nor bytecode.', {
    fix: "From jax.export, pass mlir_module_serialized and not serialize()'s result.",
  });
}

function prepareText(text: string, donatable: readonly number[]): Buffer {
  checkCallGraph(text);
  return Buffer.from(donatable.length > 0 ? markDonors(text, donatable) : text);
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
