import { TensorportError } from '@tensorport/core';
import { messageOf, quote, stage } from '@tensorport/core/backend';
import type {
  Addon,
  BufferHandle,
  ClientHandle,
  FunctionHandle,
  NativeExport,
  NativeModule,
} from './addon.js';
import { elementTypeOf } from './element-types.js';
import { type Binding, IreeDriverExecutable } from './executable.js';
import { type ParameterPaths, startModule } from './parameters.js';
import type { Signature } from './signature.js';

/** A verified module, held while its functions are bound. They keep it after that. */
export class Bytecode implements Disposable {
  /** Without the functions that IREE itself calls. */
  readonly exports: readonly NativeExport[];
  readonly #addon: Addon;
  readonly #module: NativeModule;

  private constructor(addon: Addon, module: NativeModule) {
    this.#addon = addon;
    this.#module = module;
    this.exports = module.exports.filter(({ name }) => !/^__(init|deinit|notify)$/.test(name));
  }

  static async open(
    addon: Addon,
    client: ClientHandle,
    vmfb: Uint8Array,
    signal: AbortSignal | undefined,
  ): Promise<Bytecode> {
    using staged = await stage(addon, vmfb, signal);
    return new Bytecode(addon, await addon.openModule(client, staged.handle).catch(refuse));
  }

  start(parameters: ParameterPaths, constants: readonly BufferHandle[]): Promise<void> {
    return startModule(this.#addon, this.#module.handle, parameters, constants);
  }

  bind(exported: NativeExport, binding: Binding): IreeDriverExecutable {
    const callee = this.openFunction(exported, binding.signature, binding.recipe.writesInputs);
    return new IreeDriverExecutable(this.#addon, callee, binding);
  }

  openFunction(
    exported: NativeExport,
    { outputs }: Signature,
    writesInputs: boolean,
  ): FunctionHandle {
    const { handle, exports } = this.#module;
    const elements = outputs.map(({ dtype }) => elementTypeOf(dtype));
    return this.#addon.openFunction(handle, exports.indexOf(exported), elements, writesInputs);
  }

  [Symbol.dispose](): void {
    this.#addon.release(this.#module.handle);
  }
}

/** The function with this name, or a `NOT_FOUND` error that lists the ones there are. */
export function findFunction<F extends { name: string }>(functions: readonly F[], name: string): F {
  const found = functions.find((candidate) => candidate.name === name);
  if (found) return found;
  const names = functions.map((candidate) => quote(candidate.name)).join(', ') || 'none';
  const detail = `the module has no function ${quote(name)}. Its functions are: ${names}.`;
  throw new TensorportError('NOT_FOUND', detail);
}

function refuse(cause: unknown): never {
  if (!(cause instanceof TensorportError) || cause.code !== 'INCOMPATIBLE_ARTIFACT') throw cause;
  throw new TensorportError(cause.code, `the .vmfb does not load: ${messageOf(cause)}`, {
    cause,
    fix: 'Compile it again with @tensorport/iree-compiler.',
  });
}
