import { statSync } from 'node:fs';
import { importModule } from '@tensorport/core/backend';
import type { Purpose } from '@tensorport/tasks/tools';
import type { Context } from '../command.js';

/** The path of a model that is given as a file, a folder or a name on the hub. */
export async function modelPath(
  source: string,
  purpose: Purpose,
  { signal }: Context,
): Promise<string> {
  // `inspect` reads a folder's weights whatever their architecture is.
  const kind = kindOf(source);
  if (kind === 'file' || (kind === 'folder' && purpose === 'any')) return source;
  const { resolveModel } = await importModule('the hub', () => import('@tensorport/tasks/tools'));
  const { file, folder } = await resolveModel(source, purpose, { signal });
  return file ?? folder;
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}
