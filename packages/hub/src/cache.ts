import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { HubError } from './errors.js';

/** The folder that holds a repository's files, once it is sure that `paths` stay inside it. */
export function cacheFolder(repo: string, paths: readonly string[]): string {
  for (const name of [repo, ...paths]) {
    if (name.split(/[/\\]/).some((part) => ['', '.', '..'].includes(part))) {
      throw new HubError(
        `"${name}" is not a name on the hub. Give a repository as owner/name, and a file by its path inside it.`,
      );
    }
  }
  const cache = process.env.TENSORPORT_MODEL_CACHE || join(userCache(), 'tensorport', 'models');
  return resolve(cache, repo);
}

function userCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return XDG_CACHE_HOME;
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}
