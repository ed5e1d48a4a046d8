import { TensorportError } from '@tensorport/core';
import { GGML_TYPES, invalidArgument, messageOf, pathOf, quote } from '@tensorport/core/backend';
import type { Addon, BufferHandle, ModuleHandle, NativeScope } from './addon.js';
import type { IreeParameters } from './api.js';
import { CONSTANTS_SCOPE } from './compile/entry-point.js';

/** Absolute paths, by scope. */
export type ParameterPaths = Readonly<Record<string, readonly string[]>>;

export function resolveParameters(given: IreeParameters = {}): ParameterPaths {
  if (Object.prototype.toString.call(given) !== '[object Object]') {
    throw invalidArgument('parameters', 'an object of files by scope', given);
  }
  return Object.fromEntries(
    Object.entries(given).map(([scope, files]) => [
      scope,
      [files].flat().map((file) => pathOf(file, `parameters[${quote(scope)}]`)),
    ]),
  );
}

const ggmlTypes = Object.entries(GGML_TYPES).map(([code, type]) => ({
  ...type,
  code: Number(code),
}));

function scopeOf(
  name: string,
  paths: readonly string[],
  constants: readonly BufferHandle[] = [],
): NativeScope {
  return { name, paths, ggmlTypes, constants };
}

/** Starts a module with its parameters, and names the first one that is missing. */
export async function startModule(
  addon: Addon,
  module: ModuleHandle,
  files: ParameterPaths,
  constants: readonly BufferHandle[],
): Promise<void> {
  const scopes = [
    scopeOf(CONSTANTS_SCOPE, [], constants),
    ...Object.entries(files).map(([name, paths]) => scopeOf(name, paths)),
  ];
  try {
    await addon.startModule(module, scopes);
  } catch (error) {
    const name = /handles scopes like '(.*)'/.exec(messageOf(error))?.[1];
    if (name === undefined) throw explain(error);
    // IREE names the parameter only if its scope is there.
    await addon.startModule(module, [...scopes, scopeOf(name, [])]).catch((cause) => {
      throw explain(cause, name);
    });
  }
}

function explain(cause: unknown, absentScope?: string): unknown {
  const message = messageOf(cause);
  const key = /no parameter found in index with key '(.*)'/.exec(message)?.[1];
  if (key !== undefined) {
    const detail = `the module needs the parameter ${quote(key)}, which no file has.`;
    const scope = absentScope === undefined ? 'its scope' : `the scope ${quote(absentScope)}`;
    const fix = `Pass its file in parameters, under ${scope}.`;
    return new TensorportError('NOT_FOUND', detail, { cause, fix });
  }
  if (/^parameter .*out of bounds/.test(message)) {
    const detail = `a parameter is shorter than the module needs: ${message}`;
    return new TensorportError('BAD_FILE', detail, { cause });
  }
  if (!(cause instanceof TensorportError) || cause.code !== 'INCOMPATIBLE_ARTIFACT') return cause;
  const targets = [...message.matchAll(/#hal\.executable\.target<"[^"]*", ("[^"]*")/g)];
  const problem =
    targets.length > 0 ? `it is for ${targets.map(([, format]) => format).join(', ')}.` : message;
  return new TensorportError(cause.code, `the module cannot start on this device: ${problem}`, {
    cause,
    fix: "Compile it for this client's driver.",
  });
}
