import { join } from 'node:path';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import type { Sdk } from './pins.js';

/**
 * Downloads an npm package into `directory` and returns its path. npm does the work, so that the
 * user's mirrors, proxies and certificates apply. `pack` fetches no dependencies.
 */
export async function downloadTarball(sdk: Sdk, directory: string): Promise<string> {
  const release = `${sdk.package}@${sdk.version}`;
  const result = await execa('npm', ['pack', '--ignore-scripts', '--loglevel=error', release], {
    cwd: directory,
    stdin: 'ignore',
    reject: false,
  });
  if (!result.failed) return join(directory, result.stdout.trim());
  throw new ToolingError(
    `npm could not download ${release}. Check the network and npm's configuration.\n` +
      (result.stderr || (result.shortMessage ?? '')),
  );
}
