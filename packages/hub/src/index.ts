import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache.js';
import type { FetchOptions } from './download.js';

export { HubError } from './errors.js';

/**
 * The local path of a file in a hub repository's main branch. The first call downloads it, and
 * later ones use no network.
 *
 * @param repo - Such as `Xenova/all-MiniLM-L6-v2`.
 * @param path - Such as `onnx/model.onnx`.
 * @throws A `HubError` that says how to fix it, or the signal's reason.
 */
export async function fetchModelFile(
  repo: string,
  path: string,
  options: FetchOptions = {},
): Promise<string> {
  return join(await fetchModelFolder(repo, [path], options), path);
}

/** Like `fetchModelFile` for several files. Gives a folder that is laid out as the repository is. */
export async function fetchModelFolder(
  repo: string,
  paths: readonly string[],
  options: FetchOptions = {},
): Promise<string> {
  const folder = cacheFolder(repo, paths);
  for (const path of paths) {
    const destination = join(folder, path);
    if (!existsSync(destination)) {
      // The network libraries are slow to load, and most runs find everything cached.
      const { download } = await import('./download.js');
      await download({ repo, path, destination }, options);
    }
  }
  return folder;
}
