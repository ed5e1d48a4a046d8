import { quote, type Steps, signalOf } from '@tensorport/core/backend';
import type { MetadataValue, PackedList } from '../api.js';
import { badFile, tooLarge } from './contents.js';
import { type Cursor, type Scalar, UINT32 } from './gguf-cursor.js';

/** The limit on a key or a tensor's name. */
export const MAX_NAME_BYTES = 65_535;
const MAX_NESTING = 16;
/** Over all of a file's arrays. The largest tokenizers have about a quarter of this. */
const MAX_ARRAY_ELEMENTS = 8_000_000;
const ELEMENTS_PER_STEP = 1024;

/** A string or an array, with the bytes that an empty one takes. */
interface Sequence {
  readonly bytes: number;
}

const STRING: Sequence = { bytes: 8 };
const ARRAY: Sequence = { bytes: 12 };

type ValueType = Scalar<MetadataValue> | Sequence;

/** By the number that a file gives. */
const VALUE_TYPES: readonly ValueType[] = [
  { bytes: 1, read: (window, at) => window.readUInt8(at) },
  { bytes: 1, read: (window, at) => window.readInt8(at) },
  { bytes: 2, read: (window, at) => window.readUInt16LE(at) },
  { bytes: 2, read: (window, at) => window.readInt16LE(at) },
  UINT32,
  { bytes: 4, read: (window, at) => window.readInt32LE(at) },
  { bytes: 4, read: (window, at) => window.readFloatLE(at) },
  { bytes: 1, read: (window, at) => window.readUInt8(at) !== 0 },
  STRING,
  ARRAY,
  { bytes: 8, read: (window, at) => window.readBigUInt64LE(at) },
  { bytes: 8, read: (window, at) => window.readBigInt64LE(at) },
  { bytes: 8, read: (window, at) => window.readDoubleLE(at) },
];

const TYPE_NAMES: readonly string[] =
  'UINT8 INT8 UINT16 INT16 UINT32 INT32 FLOAT32 BOOL STRING ARRAY UINT64 INT64 FLOAT64'.split(' ');

/** What comes before an array's elements. */
interface ArrayHead {
  readonly type: ValueType;
  readonly count: number;
}

/** Reads the keys and values of one GGUF file. */
export class MetadataReader {
  readonly packedLists = new Map<string, PackedList>();
  readonly #cursor: Cursor;
  readonly #packLists: string | undefined;
  #arrayElements = 0;

  constructor(cursor: Cursor, packLists: string | undefined) {
    this.#packLists = packLists;
    this.#cursor = cursor;
  }

  *pairs(count: number): Steps<Record<string, MetadataValue>> {
    const cursor = this.#cursor;
    const metadata: Record<string, MetadataValue> = Object.create(null);
    for (let index = 0; index < count; index++) {
      yield;
      cursor.subject = `the name of key ${index}`;
      const key = yield* cursor.string(MAX_NAME_BYTES);
      cursor.subject = `the key ${quote(key)}`;
      if (key in metadata || this.packedLists.has(key)) {
        throw badFile(cursor.file, `is damaged: it has ${cursor.subject} twice`);
      }
      const type = yield* this.#type();
      const head = type === ARRAY ? yield* this.#arrayHead() : undefined;
      if (!head) metadata[key] = yield* this.#value(type, 0);
      else if (this.#isPacked(key, head)) this.packedLists.set(key, yield* this.#packed(head));
      else metadata[key] = yield* this.#elements(head, 1);
    }
    return metadata;
  }

  *#type(): Steps<ValueType> {
    const { file, subject } = this.#cursor;
    const id = yield* this.#cursor.scalar(UINT32);
    const type = VALUE_TYPES[id];
    if (!type) throw badFile(file, `is damaged: ${subject} has the unknown value type ${id}`);
    return type;
  }

  #value(type: ValueType, nesting: number): Steps<MetadataValue> {
    if ('read' in type) return this.#cursor.scalar(type);
    return type === STRING ? this.#cursor.string() : this.#array(nesting + 1);
  }

  *#array(nesting: number): Steps<readonly MetadataValue[]> {
    const { file, subject } = this.#cursor;
    if (nesting > MAX_NESTING) {
      throw tooLarge(file, `nests arrays in ${subject} deeper than the limit of ${MAX_NESTING}`);
    }
    return yield* this.#elements(yield* this.#arrayHead(), nesting);
  }

  *#arrayHead(): Steps<ArrayHead> {
    const { file, subject } = this.#cursor;
    const type = yield* this.#type();
    const count = yield* this.#cursor.count('array elements', type.bytes, MAX_ARRAY_ELEMENTS);
    this.#arrayElements += count;
    if (this.#arrayElements > MAX_ARRAY_ELEMENTS) {
      throw tooLarge(
        file,
        `passes the limit of ${MAX_ARRAY_ELEMENTS} array elements at ${subject}`,
      );
    }
    return { type, count };
  }

  #isPacked(key: string, { type }: ArrayHead): boolean {
    return this.#packLists !== undefined && type !== ARRAY && key.startsWith(this.#packLists);
  }

  *#packed({ type, count }: ArrayHead): Steps<PackedList> {
    const { file, position: start } = this.#cursor;
    if (type === STRING) yield* this.#cursor.skipStrings(count);
    else this.#cursor.skip(count * type.bytes);
    const byteLength = this.#cursor.position - start;
    const read: PackedList['read'] = async (options) =>
      file.share(start, byteLength, signalOf(options));
    return { type: TYPE_NAMES[VALUE_TYPES.indexOf(type)] as string, length: count, read };
  }

  *#elements({ type, count }: ArrayHead, nesting: number): Steps<readonly MetadataValue[]> {
    const values: MetadataValue[] = [];
    for (let index = 0; index < count; index++) {
      if (index % ELEMENTS_PER_STEP === 0) yield;
      values.push(yield* this.#value(type, nesting));
    }
    return values;
  }
}
