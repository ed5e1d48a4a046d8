// NVIDIA's libraries are never packed with ours, so they are looked for where installers put them.

import { stat } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { sitePackages } from '@tensorport/core/backend';

/**
 * What to look for.
 * @public
 */
export interface LibrarySearch {
  /** A file or a folder that the user named. If there is one, nothing else is tried. */
  readonly chosen: string | undefined;
  /** The file's names, best first. */
  readonly names: readonly string[];
  /** The folders that its wheels make in site-packages. */
  readonly wheelFolders: readonly string[];
}

/**
 * The first of the files that exists, and the folders that were tried. If there is none, the system's
 * loader may still know one of the names.
 * @public
 */
export async function findLibrary(
  search: LibrarySearch,
): Promise<{ path: string | undefined; tried: string[] }> {
  const chosen = search.chosen ? resolve(search.chosen) : undefined;
  if (chosen && (await isFile(chosen))) return { path: chosen, tried: [chosen] };
  const tried = chosen ? [chosen] : await libraryFolders(search.wheelFolders);
  const path = await firstFile(tried.flatMap((folder) => search.names.map((x) => join(folder, x))));
  return { path, tried };
}

export async function libraryFolders(wheelFolders: readonly string[]): Promise<string[]> {
  const { CUDA_HOME, CUDA_PATH, CONDA_PREFIX, LD_LIBRARY_PATH = '' } = process.env;
  const sites = await sitePackages();
  const folders = [
    ...sites.flatMap((site) => wheelFolders.map((folder) => join(site, folder))),
    ...[CUDA_HOME, CUDA_PATH].map((toolkit) => toolkit && join(toolkit, 'lib64')),
    CONDA_PREFIX && join(CONDA_PREFIX, 'lib'),
    ...LD_LIBRARY_PATH.split(delimiter),
    '/usr/local/cuda/lib64',
  ];
  return [...new Set(folders.filter((folder): folder is string => Boolean(folder)))];
}

export async function firstFile(paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths) if (await isFile(path)) return path;
  return undefined;
}

async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() ?? false;
}
