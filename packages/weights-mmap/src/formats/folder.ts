import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote, throwIfShortage } from '@tensorport/core/backend';

/** An index comes first, since its shards lie beside it. */
const SUFFIXES = ['.safetensors.index.json', '.safetensors'];

/** The file that stands for a folder's checkpoint, or undefined if `path` is no readable folder. */
export async function findCheckpoint(path: string): Promise<string | undefined> {
  const names = await readdir(path).catch((cause: unknown) =>
    throwIfShortage(`${path} cannot be listed`, cause),
  );
  if (!names) return undefined;
  for (const suffix of SUFFIXES) {
    // macOS leaves a hidden twin of each file on some disks.
    const found = names.filter((name) => name.endsWith(suffix) && !name.startsWith('.')).sort();
    const [chosen, ...others] = found.includes(`model${suffix}`) ? [`model${suffix}`] : found;
    if (!chosen) continue;
    if (/-\d+-of-(?!0*1\.)\d+\.safetensors$/.test(chosen)) {
      throw new TensorportError('NOT_FOUND', `${path} has shards, but their index is missing.`, {
        fix: 'Download model.safetensors.index.json too.',
      });
    }
    if (others.length === 0) return join(path, chosen);
    const listed = found.slice(0, 8).map(quote).join(', ');
    throw new TensorportError('INVALID_ARGUMENT', `${path} has several checkpoints: ${listed}.`, {
      fix: 'Pass the path of one.',
    });
  }
  throw new TensorportError('BAD_FILE', `${path} is a directory with no safetensors file in it.`, {
    fix: "Pass the file's own path.",
  });
}
