import { TensorportError } from '@tensorport/core';
import { abortable, invalidArgument, isBytes, paced, pathOf } from '@tensorport/core/backend';
import type { OpenWeightsOptions, Weights } from './api.js';
import { Files } from './files.js';
import type { Contents } from './formats/contents.js';
import { detectFormat } from './formats/detect.js';
import { findCheckpoint } from './formats/folder.js';
import { readGguf } from './formats/gguf.js';
import { readInitializers } from './formats/onnx/initializers.js';
import { readSafetensors } from './formats/safetensors.js';
import { readShards } from './formats/shards.js';
import type { MappedFile } from './mapped-file.js';
import { MappingTable } from './mapping-table.js';
import { indexEntries, MappedWeights } from './weights.js';

/**
 * Opens safetensors (a file, a sharded index or their folder), GGUF or the initializers of an ONNX
 * model, and tells them apart by their content. It reads only the header. Bytes are copied in
 * slices: leave them unchanged until the promise settles.
 *
 * @example
 * ```ts
 * using weights = await openWeights('model.safetensors');
 * using tensor = await client.tensor(weights.get('wte.weight'), { copy: 'if-needed' });
 * ```
 * @public
 */
export async function openWeights(
  source: string | URL | Uint8Array,
  options?: OpenWeightsOptions,
): Promise<Weights> {
  const table = new MappingTable('weights');
  try {
    return await openIn(table, source, options, () => table.dispose());
  } catch (error) {
    table.dispose();
    throw error;
  }
}

/** Opens weights whose mappings belong to `table`. Disposing them calls `release`. */
export function openIn(
  table: MappingTable,
  source: unknown,
  options: OpenWeightsOptions | undefined,
  release?: () => void,
): Promise<Weights> {
  const files = new Files(table, options);
  if (!['string', 'undefined'].includes(typeof options?.packLists)) {
    throw invalidArgument('packLists', 'a string', options?.packLists);
  }
  const open = async (): Promise<Weights> => {
    const file = await openFileOrFolder(source, files);
    const contents = await readContents(file, files, options).finally(() => files.checkUnchanged());
    await files.checkOneVersion();
    const entries = await paced(indexEntries(contents.entries), files.signal);
    return new MappedWeights(file.path, contents, entries, release);
  };
  return abortable(open(), files.signal);
}

async function openFileOrFolder(source: unknown, files: Files): Promise<MappedFile> {
  try {
    return await files.openSource(source, 'the checkpoint');
  } catch (error) {
    const mayBeFolder =
      !isBytes(source) && error instanceof TensorportError && error.code === 'BAD_FILE';
    const path = mayBeFolder && (await findCheckpoint(pathOf(source, 'the checkpoint')));
    if (!path) throw error;
    return files.openFound(path);
  }
}

function readContents(
  file: MappedFile,
  files: Files,
  options: OpenWeightsOptions | undefined,
): Promise<Contents> {
  switch (detectFormat(file)) {
    case 'safetensors':
      return readSafetensors(file, files.signal);
    case 'index':
      return readShards(file, files);
    case 'gguf':
      return readGguf(file, files, options?.packLists);
    case 'onnx':
      return readInitializers(file, files, options?.externalData);
  }
}
