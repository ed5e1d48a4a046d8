import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import { requireTools } from '../prerequisites.js';
import type { Sdk, Wheel } from './pins.js';

const platformTags = ['manylinux_2_27', 'manylinux_2_28', 'manylinux2014'];

/**
 * Downloads a wheel into the empty folder `directory` and returns its path. pip does the work, so
 * that the user's mirrors, proxies and certificates apply.
 */
export async function downloadWheel(sdk: Sdk, wheel: Wheel, directory: string): Promise<string> {
  const [pip, ...pipArgs] = (await requireTools(['pip'])).pip;
  const requirement = `${sdk.package}==${sdk.version}`;
  const result = await execa(
    pip,
    [
      ...pipArgs,
      'download',
      '--quiet',
      '--no-input',
      '--disable-pip-version-check',
      '--no-deps',
      '--only-binary=:all:',
      // With the version and platform stated, the file does not depend on the local Python.
      '--python-version=3.12',
      ...platformTags.map((tag) => `--platform=${tag}_${wheel.machine}`),
      `--dest=${directory}`,
      requirement,
    ],
    // What a killed pip leaves in its temporary folder is then removed along with `directory`.
    { env: { TMPDIR: directory }, stdin: 'ignore', reject: false },
  );
  const file = (await readdir(directory)).find((name) => name.endsWith('.whl'));
  if (result.failed || !file) {
    throw new ToolingError(
      `pip could not download ${requirement}. Check the network and pip's configuration.\n` +
        (result.stderr || (result.shortMessage ?? '')),
    );
  }
  return join(directory, file);
}
