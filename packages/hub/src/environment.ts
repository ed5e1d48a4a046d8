// The variables that huggingface_hub reads, with the meanings that it gives them.

import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** An empty variable counts as unset. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function isOn(name: string): boolean {
  return /^(1|on|yes|true)$/i.test(variable(name) ?? '');
}

/** A file of settings, unlike a shell, leaves `~` as it is. */
export function pathIn(name: string): string | undefined {
  const path = variable(name)?.replace(/^~(?=$|[/\\])/, () => homedir());
  return path && resolve(path);
}

export function homeFolder(): string {
  const userCache = pathIn('XDG_CACHE_HOME') ?? join(homedir(), '.cache');
  return pathIn('HF_HOME') ?? join(userCache, 'huggingface');
}

export function cacheFolder(): string {
  const own = variable('HF_HOME') ? undefined : pathIn('TENSORPORT_MODEL_CACHE');
  return (
    pathIn('HF_HUB_CACHE') ?? pathIn('HUGGINGFACE_HUB_CACHE') ?? own ?? join(homeFolder(), 'hub')
  );
}

export function isOffline(): boolean {
  return isOn('HF_HUB_OFFLINE') || isOn('TRANSFORMERS_OFFLINE');
}
