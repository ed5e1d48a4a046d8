import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { checkFolderOf } from '@tensorport/core/backend';
import { misuse } from '../failure.js';

/**
 * The file that an output takes the place of, checked before any work is done. A new file is renamed
 * over the old, so links are followed, and a device or the model itself is refused.
 */
export async function destinationOf(path: string, model: string): Promise<string> {
  const [old, own] = await Promise.all(
    [path, model].map((file) => stat(file).catch(() => undefined)),
  );
  if (old && !old.isFile()) {
    throw misuse(`${path} is a folder, a pipe or a device.`, 'Give --output the path of a file.');
  }
  if (old && old.dev === own?.dev && old.ino === own.ino) {
    throw misuse(`${path} is the model itself.`, 'Give --output another path.');
  }
  const destination = old ? await realpath(path) : resolve(path);
  await checkFolderOf(destination);
  return destination;
}
