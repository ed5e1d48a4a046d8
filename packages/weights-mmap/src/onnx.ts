/**
 * The part of reading ONNX that `@tensorport/onnx` builds on. Applications need none of it.
 * @packageDocumentation
 */

import type { ByteRange, OpenWeightsOptions } from './api.js';
import { Files } from './files.js';
import { badFile } from './formats/contents.js';
import { detectFormat } from './formats/detect.js';
import { ModelFile, type ModelReader } from './formats/onnx/model-file.js';
import type { StoredTensor } from './formats/onnx/tensor.js';
import { Keeper } from './keeper.js';
import { MappingTable } from './mapping-table.js';
import { Windows } from './windows.js';

export type { ByteRange, ExternalData, MapOptions, OpenWeightsOptions } from './api.js';
export { evict } from './eviction.js';
export { type Column, readColumn } from './formats/onnx/columns.js';
export { type Integer, Message } from './formats/onnx/protobuf.js';
export {
  dtypeOf,
  type ExternalRange,
  readTensor,
  type StoredTensor,
} from './formats/onnx/tensor.js';

/** A small file is quickest to read whole. Its weights are then not aligned, and so are copied again. */
const COPY_BELOW = 4 * 2 ** 20;

/**
 * A model's file. A large one is mapped, so its views show what other programs write, until one of
 * the `keep` methods ends that. Disposing it empties every view that it gave.
 * @public
 */
export interface OnnxFile extends Disposable {
  /** What errors call it. */
  readonly name: string;
  readonly byteLength: number;
  /** A copy of the first bytes, which costs no page fault to read. */
  readonly head: Uint8Array;
  /** A view of a range, or of all of it. */
  bytes(range?: ByteRange): Uint8Array;
  /** Pages a range in, off the event loop. */
  prefetch(range: ByteRange): Promise<void>;
  /** Runs `read` on the ModelProto in all of it or in a range, and names the file in a `BAD_FILE` error. */
  parse<T>(read: ModelReader<T>, range?: ByteRange): Promise<T>;
  /** Views of tensors that are in external data. */
  viewExternal(tensors: readonly StoredTensor[]): Promise<Uint8Array[]>;
  /** Throws `BAD_FILE` if the model or its external data has changed since it was opened. */
  checkUnchanged(): void;
  /**
   * Gives these arrays in memory that nobody else can change, and lets go of the files. Any other
   * view of a mapped file is then empty, and `bytes` is of no more use.
   */
  keep(views: readonly Uint8Array[]): Promise<Uint8Array[]>;
  /**
   * Like `keep`, for all of the model's file, which `bytes` then gives views of. The result is all
   * of each file that `viewExternal` has opened, by its location, in pieces that arrays can hold.
   */
  keepWhole(): Promise<Map<string, Uint8Array[]>>;
}

/**
 * Maps a model, or copies one that comes as bytes, which errors then call `name`.
 * @public
 */
export async function openOnnxFile(
  source: string | URL | Uint8Array,
  options?: OpenWeightsOptions,
  name = 'the model',
): Promise<OnnxFile> {
  const table = new MappingTable('model');
  try {
    const files = new Files(table, options, COPY_BELOW);
    const file = await files.openSource(source, name);
    const format = detectFormat(file);
    if (format !== 'onnx') {
      const kind = format === 'index' ? 'JSON' : `${format} weights with no graph`;
      throw badFile(file, `is not ONNX: it looks like ${kind}`);
    }
    const model = new ModelFile(file, files, options?.externalData);
    const keeper = new Keeper(table, files.signal);
    const windows = new Windows();
    let { mapping } = file;
    return {
      name: file.path,
      byteLength: file.byteLength,
      head: mapping.head,
      bytes: (range) => mapping.scopedBytes(range),
      prefetch: (range) => mapping.prefetch(range),
      parse: (read, range) => model.parse('ONNX', read, range),
      async viewExternal(tensors) {
        const entries = await model.locateAll(tensors);
        await files.checkOneVersion();
        return entries.map((entry) => windows.view(entry.file.mapping, entry));
      },
      checkUnchanged: () => files.checkUnchanged(),
      async keep(views) {
        const kept = await keeper.keepViews(views);
        files.closeMapped();
        return kept;
      },
      async keepWhole() {
        const external = new Map<string, Uint8Array[]>();
        for (const [location, part] of model.externalFiles) {
          external.set(location, windows.cover(await keeper.keepWhole(part.mapping)));
        }
        mapping = await keeper.keepWhole(mapping);
        files.closeMapped();
        return external;
      },
      [Symbol.dispose]: () => table.dispose(),
    };
  } catch (error) {
    table.dispose();
    throw error;
  }
}
