import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import { requireTools } from '../prerequisites.js';
import type { Sdk } from './pins.js';

/**
 * Downloads a crate into cargo's own cache and returns its path. cargo does the work, so that the
 * user's mirrors, proxies and certificates apply. `info` fetches no dependencies and builds nothing.
 */
export async function downloadCrate(sdk: Sdk, directory: string): Promise<string> {
  const [cargo] = (await requireTools(['cargo'])).cargo;
  const release = `${sdk.package}@${sdk.version}`;
  const result = await execa(cargo, ['info', release], {
    cwd: directory,
    stdin: 'ignore',
    reject: false,
  });
  const cache = join(process.env.CARGO_HOME || join(homedir(), '.cargo'), 'registry/cache');
  const file = (await readdir(cache).catch(() => []))
    .map((registry) => join(cache, registry, `${sdk.package}-${sdk.version}.crate`))
    .find(existsSync);
  if (!file) {
    throw new ToolingError(
      `cargo could not download ${release}. It must be version 1.82 or later, and reach its registry.\n` +
        (result.stderr || (result.shortMessage ?? '')),
    );
  }
  return file;
}
