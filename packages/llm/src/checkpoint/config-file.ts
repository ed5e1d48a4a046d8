import { type AbortOptions, TensorportError } from '@tensorport/core';
import { damaged, parseJson, readOptionalFile } from '../model-files.js';
import { OBJECT } from './settings.js';

/** Real ones have a few kilobytes. */
const MAX_CONFIG_BYTES = 1 << 20;

/** The object in a model's config.json. */
export async function readConfig(
  path: string,
  { signal }: AbortOptions,
): Promise<Readonly<Record<string, unknown>>> {
  const bytes = await readOptionalFile(path, MAX_CONFIG_BYTES);
  signal?.throwIfAborted();
  if (!bytes) {
    throw new TensorportError('NOT_FOUND', `${path} is missing.`, {
      fix: "Download it from the model's repository, beside the weights.",
    });
  }
  const config = parseJson(path, bytes);
  if (OBJECT.holds(config)) return config;
  throw damaged(path, 'it must hold an object');
}
