import { readFile, stat } from 'node:fs/promises';
import { type Executable, TensorportError } from '@tensorport/core';
import {
  checkNotTransferred,
  checkOptionNames,
  invalidArgument,
  isBytes,
  messageOf,
  pathOf,
  quote,
} from '@tensorport/core/backend';
import type { NativeExport } from './addon.js';
import type { IreeFunction, IreeModule, IreeModuleOptions } from './api.js';
import { findFunction } from './bytecode.js';
import type { IreeCompilerDriver } from './compiler.js';
import type { IreeDriverExecutable } from './executable.js';
import { resolveParameters } from './parameters.js';
import { type Signature, signatureOf, withShapes } from './signature.js';
import { needsRooms } from './sizes/rooms.js';
import { namedTies } from './sizes/ties.js';

/** A function of a module, with what runs it or why nothing can. */
interface Member extends NativeExport {
  readonly callee: Executable | TensorportError;
}

const OPTION_NAMES = Object.keys({
  parameters: 0,
  shapes: 0,
  signal: 0,
} satisfies Record<keyof IreeModuleOptions, 0>);

/** Loads a raw module. `adopt` gives one of its functions to core. */
export async function loadModule(
  compiler: IreeCompilerDriver,
  adopt: (callee: IreeDriverExecutable) => Executable,
  source: string | URL | Uint8Array,
  options: IreeModuleOptions = {},
): Promise<IreeModule> {
  checkOptionNames(options, OPTION_NAMES, 'loadModule');
  const { parameters: files, shapes = {}, signal } = options;
  const parameters = resolveParameters(files);
  if (typeof shapes !== 'object' || shapes === null) {
    throw invalidArgument('shapes', 'an object of shapes by function', shapes);
  }
  const vmfb = isBytes(source) ? source : await readModule(source);
  const { length } = vmfb;
  const assumed = await compiler.checkRaw(vmfb, signal);
  checkNotTransferred(vmfb, length);
  using bytecode = await compiler.open(vmfb, signal);
  const refined = new Map<string, Signature>();
  for (const [name, given] of Object.entries(shapes)) {
    refined.set(name, withShapes(signatureOf(findFunction(bytecode.exports, name)), name, given));
  }
  const unnamed = bytecode.exports.flatMap((exported) => {
    const signature =
      assumed.ties || refined.has(exported.name) ? undefined : trySignature(exported);
    return signature && 'inputs' in signature && needsRooms(signature.inputs) ? exported.name : [];
  });
  const found = await compiler.probe(vmfb, unnamed, { ...assumed, parameters }, signal);
  await bytecode.start(parameters, []);
  signal?.throwIfAborted();

  const members = bytecode.exports.map((exported): Member => {
    const signature = refined.get(exported.name) ?? trySignature(exported);
    if (signature instanceof TensorportError) return { ...exported, callee: signature };
    const { name } = exported;
    const ties = refined.has(name)
      ? namedTies(signature.inputs)
      : (assumed.ties ?? found.get(name));
    const recipe = { ...assumed, entryPoint: name, parameters, ties };
    const binding = { recipe, signature, arguments: [], checkRunnable: undefined };
    return { ...exported, callee: adopt(bytecode.bind(exported, binding)) };
  });
  return new LoadedModule(members);
}

async function readModule(source: unknown): Promise<Uint8Array> {
  const path = pathOf(source, 'a module that is not bytes');
  try {
    // Reading a pipe or a device may never end.
    if (!(await stat(path)).isFile()) throw new Error('it is not a file');
    return await readFile(path);
  } catch (cause) {
    const code = (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'NOT_FOUND' : 'BAD_FILE';
    const detail = `the module ${quote(path)} cannot be read: ${messageOf(cause)}.`;
    throw new TensorportError(code, detail, { cause });
  }
}

function trySignature(exported: NativeExport): Signature | TensorportError {
  try {
    return signatureOf(exported);
  } catch (error) {
    if (error instanceof TensorportError) return error;
    throw error;
  }
}

function describe({ name, declaration, convention, callee }: Member): IreeFunction {
  const described = { name, signature: declaration || convention };
  if (callee instanceof TensorportError) return Object.freeze(described);
  return Object.freeze({ ...described, inputs: callee.inputs, outputs: callee.outputs });
}

/** Its executables are all that holds the native module, so core frees it as it frees them. */
class LoadedModule implements IreeModule {
  readonly functions: readonly IreeFunction[];
  #members: readonly Member[] | undefined;

  constructor(members: readonly Member[]) {
    this.#members = members;
    this.functions = Object.freeze(members.map(describe));
  }

  executable(name: string): Executable {
    if (!this.#members) throw new TensorportError('DISPOSED', 'the module was disposed.');
    if (typeof name !== 'string') throw invalidArgument("the function's name", 'a string', name);
    const { callee } = findFunction(this.#members, name);
    if (callee instanceof TensorportError) throw callee;
    return callee;
  }

  dispose(): void {
    for (const { callee } of this.#members ?? []) {
      if (!(callee instanceof TensorportError)) callee.dispose();
    }
    this.#members = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
