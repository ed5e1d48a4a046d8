// A forest or a support vector machine keeps its weights in attributes, as lists of millions with a field
// for each element. Those are read straight into arrays, so they take no heap and count towards no limit.

import { allocateBytes, type Steps } from '@tensorport/core/backend';
import type { Message } from './protobuf.js';
import { Cursor, excess, malformed, WIRE } from './wire.js';

const NAMES = new Set(
  `class_ids class_nodeids class_treeids class_weights coefficients leaf_targetids nodes_falseleafs
  nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes
  nodes_nodeids nodes_treeids nodes_trueleafs nodes_truenodeids nodes_values support_vectors
  target_ids target_nodeids target_treeids target_weights`.split(/\s+/),
);

/** The fields of an AttributeProto. */
const FIELD = { name: 1, floats: 7, ints: 8, strings: 9 } as const;
const SHORTEST_NAME = Math.min(...Array.from(NAMES, ({ length }) => length));
const LONGEST_TEXT = 32;
const MAX_TEXTS = 255;
const BYTES_PER_STEP = 1 << 16;

/**
 * The list in an attribute of `ai.onnx.ml` that holds a model's weights. An integer beyond 32 bits becomes
 * the nearest within them.
 * @public
 */
export interface Column {
  readonly name: string;
  readonly numbers: Float32Array | Int32Array | Uint8Array;
  /** Present for a list of strings, whose `numbers` are positions in this. */
  readonly texts?: readonly string[];
}

/** The name of the attribute in this range of `bytes`, if it starts as writers start a column. */
export function columnName(bytes: Uint8Array, start: number, end: number): string | undefined {
  const length = bytes[start + 1] as number;
  const next = start + 2 + length;
  if (bytes[start] !== FIELD.name * 8 + WIRE.delimited || next >= end) return undefined;
  if (length < SHORTEST_NAME || length > LONGEST_TEXT) return undefined;
  const field = (bytes[next] as number) >> 3;
  if (field < FIELD.floats || field > FIELD.strings) return undefined;
  const name = String.fromCharCode(...bytes.subarray(start + 2, next));
  return NAMES.has(name) ? name : undefined;
}

/**
 * Reads an AttributeProto if it is a column.
 * @public
 */
export function* readColumn(attribute: Message): Steps<Column | undefined> {
  const bytes = attribute.whole();
  const name = bytes && columnName(bytes, 0, bytes.length);
  if (!name) return undefined;
  const reader = new ColumnReader(bytes, 2 + name.length);
  while (reader.readSome()) yield;
  return { name, ...reader.result() };
}

class ColumnReader {
  readonly #cursor: Cursor;
  readonly #view: DataView;
  readonly #field: number;
  /** As long as the bytes could fill. The pages that they do not fill are never touched. */
  readonly #numbers: Column['numbers'];
  /** Where each distinct string starts and ends. */
  readonly #texts: [start: number, end: number][] = [];
  #count = 0;
  /** The end of the elements that the cursor is among. */
  #end = 0;

  constructor(bytes: Uint8Array, start: number) {
    this.#cursor = new Cursor(bytes);
    this.#cursor.pos = start;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#field = (bytes[start] as number) >> 3;
    this.#numbers = roomFor(this.#field, bytes.length);
  }

  /** Gives whether more remains. */
  readSome(): boolean {
    const cursor = this.#cursor;
    const { length } = cursor.buf;
    for (const stop = Math.min(cursor.pos + BYTES_PER_STEP, length); cursor.pos < stop; ) {
      if (cursor.pos < this.#end) this.#numbers[this.#count++] = this.#number();
      else this.#enter(length);
    }
    return cursor.pos < length;
  }

  result(): Omit<Column, 'name'> {
    const numbers = this.#numbers.subarray(0, this.#count);
    if (this.#field !== FIELD.strings) return { numbers };
    const decoder = new TextDecoder();
    const texts = this.#texts.map((range) => decoder.decode(this.#cursor.buf.subarray(...range)));
    return { numbers, texts };
  }

  /** Passes a field, or moves to its first number. */
  #enter(limit: number): void {
    const cursor = this.#cursor;
    cursor.pass(limit);
    const { field, wire, start, pos } = cursor;
    if (field !== this.#field) return;
    const unpacked = field === FIELD.floats ? WIRE.fixed32 : WIRE.varint;
    if (wire !== WIRE.delimited && (field === FIELD.strings || wire !== unpacked)) {
      throw malformed(`field ${field} has the wrong type`);
    }
    if (field === FIELD.strings) this.#numbers[this.#count++] = this.#codeOf(start, pos);
    else {
      this.#end = pos;
      cursor.pos = start;
    }
  }

  #number(): number {
    const cursor = this.#cursor;
    if (this.#field === FIELD.ints) {
      return Math.min(Math.max(Number(cursor.varint(this.#end)), -(2 ** 31)), 2 ** 31 - 1);
    }
    cursor.pos += 4;
    if (cursor.pos > this.#end) throw malformed(`field ${this.#field} ends inside a number`);
    return this.#view.getFloat32(cursor.pos - 4, true);
  }

  #codeOf(start: number, end: number): number {
    const { buf } = this.#cursor;
    const texts = this.#texts;
    for (let code = 0; code < texts.length; code++) {
      const known = texts[code] as [number, number];
      if (known[1] - known[0] !== end - start) continue;
      let at = 0;
      while (start + at < end && buf[start + at] === buf[known[0] + at]) at++;
      if (start + at === end) return code;
    }
    if (end - start > LONGEST_TEXT) throw excess(LONGEST_TEXT, "bytes in a node's mode");
    if (texts.length === MAX_TEXTS) throw excess(MAX_TEXTS, 'modes of nodes');
    return texts.push([start, end]) - 1;
  }
}

function roomFor(field: number, byteLength: number): Column['numbers'] {
  if (field === FIELD.strings) return allocateBytes(byteLength >>> 1);
  return field === FIELD.floats
    ? new Float32Array(allocateBytes(4 * Math.floor(byteLength / 4)).buffer)
    : new Int32Array(allocateBytes(4 * byteLength).buffer);
}
