/**
 * The part of reading ONNX that `@tensorport/onnx` builds on. Applications need none of it.
 * @packageDocumentation
 */

import type { Steps } from '@tensorport/core/backend';
import type { ByteRange, OpenWeightsOptions } from './api.js';
import { Files } from './files.js';
import { badFile } from './formats/contents.js';
import { detectFormat } from './formats/detect.js';
import { ModelFile } from './formats/onnx/model-file.js';
import type { Message } from './formats/onnx/protobuf.js';
import type { StoredTensor } from './formats/onnx/tensor.js';
import { MappingTable } from './mapping-table.js';

export type { ByteRange, ExternalData, MapOptions, OpenWeightsOptions } from './api.js';
export { type Integer, Message } from './formats/onnx/protobuf.js';
export {
  dtypeOf,
  type ExternalRange,
  readTensor,
  type StoredTensor,
} from './formats/onnx/tensor.js';
export { evict } from './mapping.js';

/** Mapping a small file saves nothing, and a copy is safe from a program that overwrites it. */
const COPY_BELOW = 16 * 2 ** 20;

/**
 * A model's file. Disposing it empties every view that it gave.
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
  /** Runs `read` on the ModelProto and its graph, and names the file in a `BAD_FILE` error. */
  parse<T>(read: (model: Message, graph: Message) => Steps<T>): Promise<T>;
  /** Views of tensors that are in external data. */
  viewExternal(tensors: readonly StoredTensor[]): Promise<Uint8Array[]>;
  /** The path of each location that `viewExternal` has opened. Undefined for one given as bytes. */
  readonly externalPaths: ReadonlyMap<string, string | undefined>;
}

/**
 * Maps a model, or copies one that comes as bytes.
 * @public
 */
export async function openOnnxFile(
  source: string | URL | Uint8Array,
  options?: OpenWeightsOptions,
): Promise<OnnxFile> {
  const table = new MappingTable('model');
  try {
    const files = new Files(table, options, COPY_BELOW);
    const file = await files.openSource(source, 'the model');
    const format = detectFormat(file);
    if (format !== 'onnx') {
      const kind = format === 'index' ? 'JSON' : `${format} weights with no graph`;
      throw badFile(file, `is not ONNX: it looks like ${kind}`);
    }
    const model = new ModelFile(file, files, options?.externalData);
    return {
      name: file.path,
      byteLength: file.byteLength,
      head: file.mapping.head,
      bytes: (range) => file.mapping.scopedBytes(range),
      prefetch: (range) => file.mapping.prefetch(range),
      externalPaths: model.externalPaths,
      parse: (read) => model.parse('ONNX', read),
      viewExternal: async (tensors) =>
        (await model.locateAll(tensors)).map((entry) => entry.file.mapping.scopedBytes(entry)),
      [Symbol.dispose]: () => table.dispose(),
    };
  } catch (error) {
    table.dispose();
    throw error;
  }
}
