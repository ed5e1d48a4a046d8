import { constants } from 'node:buffer';
import { TensorportError } from '@tensorport/core';
import {
  invalidArgument,
  isBytes,
  paced,
  pathOf,
  quote,
  type Steps,
} from '@tensorport/core/backend';
import type { ByteRange, ExternalData } from '../../api.js';
import type { Files } from '../../files.js';
import type { MappedFile } from '../../mapped-file.js';
import { badFile, checkInside, type Entry, tooLarge } from '../contents.js';
import { checkCounts } from './census.js';
import { Message } from './protobuf.js';
import type { StoredTensor } from './tensor.js';
import { malformed } from './wire.js';

/** The fields of ModelProto. */
const MODEL = { irVersion: 1, graph: 7 } as const;

/** Reads a ModelProto, given also its graph and its bytes. */
export type ModelReader<T> = (model: Message, graph: Message, bytes: Uint8Array) => Steps<T>;

/** An ONNX model and its external data. Its views last until their mappings are released. */
export class ModelFile {
  /** Those that `locateAll` has opened, by their locations. */
  readonly externalFiles = new Map<string, MappedFile>();
  readonly #files: Files;
  readonly #externalData: ExternalData | undefined;
  #bytes: Uint8Array | undefined;

  constructor(
    readonly file: MappedFile,
    files: Files,
    externalData: ExternalData | undefined,
  ) {
    const isValid = ['undefined', 'string', 'object'].includes(typeof externalData);
    if (!isValid || externalData === null || isBytes(externalData) || Array.isArray(externalData)) {
      const expected = 'a folder, or an object with a path or bytes for each location';
      throw invalidArgument('externalData', expected, externalData);
    }
    this.#files = files;
    this.#externalData = externalData;
  }

  /** Runs `read` on the ModelProto and its graph. `expected` is what errors say the file is not. */
  async parse<T>(expected: string, read: ModelReader<T>, range?: ByteRange): Promise<T> {
    const { file } = this;
    try {
      if ((range?.byteLength ?? file.byteLength) > constants.MAX_LENGTH)
        throw malformed('it is too long for protobuf');
      this.#bytes = file.mapping.scopedBytes(range);
      return await paced(readWith(read, this.#bytes), this.#files.signal);
    } catch (error) {
      if (!(error instanceof TensorportError)) throw error;
      const reason = error.detail.slice(0, -1);
      if (error.code === 'LIMIT_EXCEEDED') throw tooLarge(file, `passes a limit: ${reason}`);
      if (error.code !== 'BAD_FILE') throw error;
      const problem = `is not ${expected}, or is cut short: ${reason}`;
      throw badFile(file, problem, 'Download or export it again.');
    }
  }

  /** Finds tensors' bytes: in this file, in external data, or in a copy if they were decoded. */
  async locateAll(tensors: readonly StoredTensor[]): Promise<Entry[]> {
    const files = new Map<unknown, MappedFile>([[this.#bytes?.buffer, this.file]]);
    for (const { data } of tensors) {
      if (files.has(homeOf(data))) continue;
      const opening = isBytes(data)
        ? this.#files.openSource(new Uint8Array(data.buffer), this.file.path)
        : this.#openPart(data.location);
      const file = await opening;
      files.set(homeOf(data), file);
      if (!isBytes(data)) this.externalFiles.set(data.location, file);
    }
    return paced(entriesOf(tensors, files), this.#files.signal);
  }

  #openPart(location: string): Promise<MappedFile> {
    const given = this.#externalData;
    const role = 'external data';
    if (typeof given === 'string' || given instanceof URL) {
      return this.#files.openPart(this.file, location, role, pathOf(given, 'externalData'));
    }
    const key = [location, location.replace(/^\.\//, '')].find((x) =>
      Object.hasOwn(given ?? {}, x),
    );
    if (key) return this.#files.openSource(given?.[key], `externalData[${quote(key)}]`);
    if (this.file.hasFolder) return this.#files.openPart(this.file, location, role);
    throw new TensorportError('NOT_FOUND', `the model keeps weights in ${quote(location)}.`, {
      fix: "Pass that file, or its folder, as the externalData option, or pass the model's path.",
    });
  }
}

function* readWith<T>(read: ModelReader<T>, bytes: Uint8Array): Steps<T> {
  yield* checkCounts(bytes);
  const model = Message.of(bytes);
  yield* model.index();
  const graph = model.message(MODEL.graph);
  if (!graph || !model.has(MODEL.irVersion)) throw malformed('it has no graph');
  yield* graph.index();
  return yield* read(model, graph, bytes);
}

function homeOf(data: StoredTensor['data']): unknown {
  return isBytes(data) ? data.buffer : data.location;
}

function* entriesOf(
  tensors: readonly StoredTensor[],
  files: ReadonlyMap<unknown, MappedFile>,
): Steps<Entry[]> {
  const entries: Entry[] = [];
  for (const { typeCode, data, ...info } of tensors) {
    const type = TYPE_NAMES[typeCode] ?? `${typeCode}`;
    const file = files.get(homeOf(data)) as MappedFile;
    const entry = { ...info, type, file, byteOffset: data.byteOffset };
    checkInside(entry);
    entries.push(entry);
    yield;
  }
  return entries;
}

/** By their codes. */
const TYPE_NAMES =
  `UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64
  COMPLEX64 COMPLEX128 BFLOAT16 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ UINT4 INT4
  FLOAT4E2M1 FLOAT8E8M0 UINT2 INT2`.split(/\s+/);
