/**
 * Downloads models from the Hugging Face hub, into the cache that its own clients use.
 * @packageDocumentation
 */

import { join } from 'node:path';
import type { FetchOptions } from './api.js';
import { checkFiles } from './names.js';
import { withSnapshot } from './repository.js';

export type * from './api.js';
export { HubError } from './errors.js';
export { isRepositoryName } from './names.js';
export { withSnapshot } from './repository.js';

/**
 * The local path of a file in a hub repository. The first call downloads it, and later ones use no
 * network.
 *
 * @param repo - Such as `Xenova/all-MiniLM-L6-v2`.
 * @param path - Such as `onnx/model.onnx`.
 * @throws A `HubError` that says how to fix it, or the signal's reason.
 * @public
 */
export async function fetchModelFile(
  repo: string,
  path: string,
  options?: FetchOptions,
): Promise<string> {
  return join(await fetchModelFolder(repo, [path], options), path);
}

/**
 * Like `fetchModelFile` for several files. Gives a folder that is laid out as the repository is.
 * @public
 */
export async function fetchModelFolder(
  repo: string,
  paths: readonly string[],
  options?: FetchOptions,
): Promise<string> {
  checkFiles(paths);
  return withSnapshot(repo, (snapshot) => snapshot.fetch(paths), options);
}
