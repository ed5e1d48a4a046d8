import { dirname, resolve } from 'node:path';
import { paced, replaceFile, writeAt } from '@tensorport/core/backend';
import { badFile, within } from '@tensorport/graph';
import {
  type ExternalRange,
  type OnnxFile,
  type OpenWeightsOptions,
  openOnnxFile,
} from '@tensorport/weights-mmap/onnx';
import { type ModelFile, readModel } from '../read/model.js';
import { type Lookup, writeInlined } from './inlining.js';
import { isOrtModel, openModelFile } from './open.js';
import { MAX_MESSAGE_BYTES, ProtoWriter } from './proto-writer.js';

/**
 * Options of copying a model.
 * @public
 */
export interface CopyModelOptions extends OpenWeightsOptions {
  /** Whether an .ort file stays one. Otherwise the copy is ONNX. Default: false. */
  readonly keepsOrt?: boolean;
}

/**
 * Writes a model to one file, with its external data in it, whole or not at all. `path` may be the
 * source's own. A model of more than 2 GiB keeps its external data, and so must stay in its folder.
 * @public
 */
export async function copyModel(
  source: string | Uint8Array,
  path: string,
  options: CopyModelOptions = {},
): Promise<void> {
  using file = await (options.keepsOrt ? openOnnxFile : openModelFile)(source, options);
  using out = new ProtoWriter();
  const external = isOrtModel(file) ? [] : (await readModel(file)).tensors.filter(isExternal);
  const total = external.reduce((sum, { bytes }) => sum + bytes.length, file.byteLength);
  const isBeside =
    typeof source === 'string' && dirname(resolve(source)) === dirname(resolve(path));
  if (external.length === 0 || (total > MAX_MESSAGE_BYTES && isBeside)) {
    return await write(path, [file.bytes()], file, options.signal);
  }
  const pieces = await paced(writeInlined(file.bytes(), out, lookupIn(external)), options.signal)
    .then(() => out.finish())
    .catch((error: unknown) => {
      options.signal?.throwIfAborted();
      file.checkUnchanged();
      throw within(file.name, error, 'Write it to its own folder, where its external data is.');
    });
  await write(path, pieces, file, options.signal);
}

type External = ModelFile['tensors'][number] & { readonly external: ExternalRange };

function isExternal(tensor: ModelFile['tensors'][number]): tensor is External {
  return tensor.external !== undefined;
}

function lookupIn(tensors: readonly External[]): Lookup {
  const keyOf = ({ location, byteOffset }: ExternalRange, byteLength: number): string =>
    `${byteOffset} ${byteLength} ${location}`;
  const all = new Map(tensors.map(({ external, bytes }) => [keyOf(external, bytes.length), bytes]));
  return (range, byteLength) => {
    const bytes = all.get(keyOf(range, byteLength));
    if (bytes) return bytes;
    throw badFile('it has external data where no model needs any');
  };
}

function write(
  path: string,
  pieces: readonly Uint8Array[],
  source: OnnxFile,
  signal: AbortSignal | undefined,
): Promise<void> {
  return replaceFile(
    path,
    async (draft) => {
      let position = 0;
      for (const piece of pieces) {
        signal?.throwIfAborted();
        await writeAt(draft, piece, position);
        position += piece.length;
      }
      source.checkUnchanged();
    },
    signal,
  );
}
