import { readFile, stat } from 'node:fs/promises';
import { type AbortOptions, TensorportError } from '@tensorport/core';
import { fileError, messageOf } from '@tensorport/core/backend';
import { OBJECT } from './settings.js';

/** Real ones have a few kilobytes. */
const MAX_BYTES = 1 << 20;

/** The object in a model's config.json. */
export async function readConfig(
  path: string,
  { signal }: AbortOptions,
): Promise<Readonly<Record<string, unknown>>> {
  const text = await readText(path, signal).catch((cause: NodeJS.ErrnoException) => {
    signal?.throwIfAborted();
    if (cause.code !== 'ENOENT') throw fileError(`${path} cannot be read`, cause);
    throw new TensorportError('NOT_FOUND', `${path} is missing.`, {
      fix: "Download it from the model's repository, beside the weights.",
    });
  });
  if (text.startsWith('version https://git-lfs')) {
    const problem = `${path} is a Git LFS pointer, not the settings.`;
    throw new TensorportError('BAD_FILE', problem, { fix: 'Run `git lfs pull`.' });
  }
  const config = parse(path, text);
  if (OBJECT.holds(config)) return config;
  throw new TensorportError('BAD_FILE', `${path} is damaged: it must hold an object.`);
}

async function readText(path: string, signal: AbortSignal | undefined): Promise<string> {
  const file = await stat(path);
  if (!file.isFile()) throw new TensorportError('BAD_FILE', `${path} is no regular file.`);
  if (file.size > MAX_BYTES) {
    const problem = `${path} has ${file.size} bytes, but the limit is ${MAX_BYTES}.`;
    throw new TensorportError('LIMIT_EXCEEDED', problem);
  }
  // The decoder drops a byte order mark.
  return new TextDecoder().decode(await readFile(path, { signal }));
}

function parse(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new TensorportError('BAD_FILE', `${path} is not JSON: ${messageOf(cause)}.`, { cause });
  }
}
