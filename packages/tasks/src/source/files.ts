// A repository and a folder look alike to the code that chooses among their files.

import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { fileError, quote } from '@tensorport/core/backend';
import type { Snapshot } from '@tensorport/hub';

const MAX_JSON_BYTES = 16 * 2 ** 20;

export type Files = Snapshot;

/** It lists the folder itself and its `onnx`. */
export function filesIn(folder: string): Files {
  const namesIn = async (inner: string): Promise<string[]> => {
    const path = join(folder, inner);
    const names = await readdir(path).catch((error: unknown) => absent(path, error));
    return (names ?? []).map((name) => posix.join(inner, name));
  };
  const list = async (): Promise<string[]> => [...(await namesIn('')), ...(await namesIn('onnx'))];
  return {
    has: async (path) => (await statOf(join(folder, path)))?.isFile() ?? false,
    list,
    listIfKnown: list,
    fetch: async () => folder,
  };
}

export function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: unknown) => absent(path, error));
}

/** Those of `paths` that exist, in their order. */
export async function existing(files: Files, paths: readonly string[]): Promise<string[]> {
  const answers = await Promise.all(paths.map((path) => files.has(path)));
  return paths.filter((_, at) => answers[at]);
}

/** The first of `paths` that exists. Nothing is asked about the rest. */
export async function firstOf(files: Files, paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths) if (await files.has(path)) return path;
  return undefined;
}

/** Empty if there is no such file. The loader that goes on to use it checks its form. */
export async function readJson(files: Files, path: string): Promise<Record<string, unknown>> {
  if (!(await files.has(path))) return {};
  const local = join(await files.fetch([path]), path);
  const [{ readOptionalJson }, v] = await Promise.all([
    import('@tensorport/llm/tools'),
    import('valibot'),
  ]);
  return Object(await readOptionalJson(local, v.unknown(), MAX_JSON_BYTES));
}

/** The path of a file that `owner` names, which must be in its folder or below. */
export function partOf(owner: string, location: unknown): string {
  const path = typeof location === 'string' && posix.normalize(location.replaceAll('\\', '/'));
  if (path && !/^(\/|[a-z]:|\.\.(\/|$))|\0/i.test(path))
    return posix.join(posix.dirname(owner), path);
  const detail = `${owner} names ${typeof location === 'string' ? quote(location) : 'a file'}, which is not inside its folder.`;
  throw new TensorportError('BAD_FILE', detail);
}

function absent(path: string, error: unknown): undefined {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(code)) return undefined;
  throw fileError(`${path} cannot be read`, error);
}
