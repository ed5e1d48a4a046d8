import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { quote } from '@tensorport/core/backend';

/** A file, and the one tensor that it is for, if the argument names one. */
export interface NamedPath {
  readonly name?: string;
  readonly path: string;
}

/** Splits `NAME=FILE` or `FILE`. Both parts may hold `=`, so the model's names and the disk decide. */
export function splitNamedPath(argument: string, specs: readonly { name: string }[]): NamedPath {
  const known = specs.map(({ name }) => name).filter((name) => argument.startsWith(`${name}=`));
  const at =
    known.length > 0 ? Math.max(...known.map(({ length }) => length)) : unknownNameEnd(argument);
  return at < 0
    ? { path: argument }
    : { name: argument.slice(0, at), path: argument.slice(at + 1) };
}

function unknownNameEnd(argument: string): number {
  const folder = dirname(argument);
  const isPath = existsSync(argument) || (folder !== '.' && existsSync(folder));
  return isPath ? -1 : argument.indexOf('=');
}

export function namesOf(specs: readonly { readonly name: string }[]): string {
  return specs.map(({ name }) => quote(name)).join(', ') || 'none';
}
