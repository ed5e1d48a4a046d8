import { allocateBytes, isTurnOver, SLICE_BYTES, type Steps } from '@tensorport/core/backend';
import { Cursor, excess, FIELDS_PER_STEP, type Integer, malformed, WIRE } from './wire.js';

export type { Integer };

/** Room for a tokenizer in a model's metadata. */
const MAX_STRING_BYTES = 100_000_000;
/** Far above any number that ONNX gives a field. Those beyond it are passed over. */
const LAST_FIELD = 4095;

/** It holds no more fields than are read between two pauses. */
const SHORT_BYTES = 2 * FIELDS_PER_STEP;
const NO_STEPS: Steps = (function* () {})();
const NO_BOUNDS: Bounds = [];

/** The start and the end of each of some ranges of bytes, in turn. */
type Bounds = readonly number[];

/** The occurrences of a field, and a bit for each wire type among them. */
interface Field {
  wires: number;
  readonly bounds: number[];
}

/**
 * A protobuf message, read by field number. Bytes and nested messages are views.
 * @public
 */
export class Message {
  readonly #cursor: Cursor;
  readonly #parts: Bounds;
  #fields: Map<number, Field> | undefined;

  static of(bytes: Uint8Array): Message {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return new Message(new Cursor(buffer), [0, bytes.length]);
  }

  private constructor(cursor: Cursor, parts: Bounds) {
    this.#cursor = cursor;
    this.#parts = parts;
  }

  /** Finds the fields, with pauses. Otherwise the first read of one finds them all at once. */
  index(): Steps {
    const parts = this.#parts;
    const isShort =
      parts.length === 2 && (parts[1] as number) - (parts[0] as number) <= SHORT_BYTES;
    if (isShort && !this.#fields) {
      const fields = new Map<number, Field>();
      this.#cursor.pos = parts[0] as number;
      recordSome(fields, this.#cursor, parts[1] as number);
      this.#fields = fields;
    }
    // Making a generator takes as long as indexing most messages does.
    return this.#fields ? NO_STEPS : this.#indexInSteps();
  }

  *#indexInSteps(): Steps {
    const [cursor, parts] = [this.#cursor, this.#parts];
    const fields = new Map<number, Field>();
    for (let at = 0; at < parts.length; at += 2) {
      const end = parts[at + 1] as number;
      for (let position = parts[at] as number; position < end; ) {
        cursor.pos = position;
        recordSome(fields, cursor, end);
        position = cursor.pos;
        if (isTurnOver()) yield;
      }
    }
    this.#fields = fields;
  }

  /** Its bytes, unless it is merged from several occurrences. */
  whole(): Uint8Array | undefined {
    return this.#parts.length === 2 ? this.#view(this.#parts, 0) : undefined;
  }

  has(field: number): boolean {
    return this.#field(field) !== undefined;
  }

  /** How many strings or messages a repeated field has. */
  count(field: number): number {
    return this.#bounds(field).length / 2;
  }

  integer(field: number): Integer {
    const bounds = this.#bounds(field, WIRE.varint);
    let last = bounds.length - 1;
    while (last > 0 && bounds[last] === bounds[last - 1]) last -= 2;
    if (last < 0) return 0;
    const end = bounds[last] as number;
    // A number starts after the last byte of another, or of a tag or a length.
    const cursor = this.#cursor;
    for (cursor.pos = end - 1; (cursor.buf[cursor.pos - 1] as number) >= 0x80; ) cursor.pos--;
    return cursor.varint(end);
  }

  /** A repeated integer, packed or not. */
  *integers(field: number): Generator<Integer> {
    const bounds = this.#bounds(field, WIRE.varint);
    for (let at = 0; at < bounds.length; at += 2) {
      const end = bounds[at + 1] as number;
      for (let position = bounds[at] as number; position < end; ) {
        this.#cursor.pos = position;
        const value = this.#cursor.varint(end);
        position = this.#cursor.pos;
        yield value;
      }
    }
  }

  /** How many `integers` there are, or some number above `most` if that is passed. */
  *countIntegers(field: number, most = Infinity): Steps<number> {
    const bounds = this.#bounds(field, WIRE.varint);
    const { buf } = this.#cursor;
    let count = 0;
    let passed = 0;
    for (let at = 0; at < bounds.length; at += 2) {
      const end = bounds[at + 1] as number;
      for (let position = bounds[at] as number; position < end && count <= most; position++) {
        if ((buf[position] as number) < 0x80) count++;
        if (++passed % (SLICE_BYTES / 8) === 0) yield;
      }
    }
    return count;
  }

  /** The little-endian bytes of a repeated float or double, packed or not. */
  *fixed(field: number, width: 4 | 8): Steps<Uint8Array> {
    const bounds = this.#bounds(field, width === 4 ? WIRE.fixed32 : WIRE.fixed64);
    let length = 0;
    for (let at = 0; at < bounds.length; at += 2) {
      length += (bounds[at + 1] as number) - (bounds[at] as number);
    }
    if (length % width !== 0) throw malformed(`field ${field} ends inside a number`);
    if (bounds.length === 2) return this.#view(bounds, 0);
    const [bytes, { buf }] = [allocateBytes(length), this.#cursor];
    for (let at = 0, filled = 0; at < bounds.length; at += 2) {
      for (let position = bounds[at] as number; position < (bounds[at + 1] as number); position++) {
        bytes[filled++] = buf[position] as number;
        if (filled % (SLICE_BYTES / 8) === 0) yield;
      }
    }
    return bytes;
  }

  bytes(field: number): Uint8Array | undefined {
    const bounds = this.#bounds(field);
    return bounds.length > 0 ? this.#view(bounds, bounds.length - 2) : undefined;
  }

  string(field: number): string {
    const bounds = this.#bounds(field);
    return bounds.length > 0 ? this.#text(bounds, bounds.length - 2) : '';
  }

  *strings(field: number): Steps<string[]> {
    const bounds = this.#bounds(field);
    const texts: string[] = [];
    for (let at = 0; at < bounds.length; at += 2) {
      if (texts.push(this.#text(bounds, at)) % FIELDS_PER_STEP === 0) yield;
    }
    // An array that has grown keeps room for 16 more, and a model keeps two for each node.
    return texts.length < FIELDS_PER_STEP ? texts.slice() : texts;
  }

  message(field: number): Message | undefined {
    // Protobuf merges the occurrences of a message that is not a list.
    return this.has(field) ? new Message(this.#cursor, this.#bounds(field)) : undefined;
  }

  *messages(field: number): Generator<Message> {
    const bounds = this.#bounds(field);
    for (let at = 0; at < bounds.length; at += 2) {
      yield new Message(this.#cursor, [bounds[at] as number, bounds[at + 1] as number]);
    }
  }

  #field(field: number): Field | undefined {
    if (!this.#fields) Array.from(this.index());
    return this.#fields?.get(field);
  }

  #bounds(field: number, unpacked: number = WIRE.delimited): Bounds {
    const found = this.#field(field);
    if (!found) return NO_BOUNDS;
    if ((found.wires & ~((1 << unpacked) | (1 << WIRE.delimited))) === 0) return found.bounds;
    throw malformed(`field ${field} at byte ${found.bounds[0]} has the wrong type`);
  }

  #view(bounds: Bounds, at: number): Uint8Array {
    const { buffer, byteOffset } = this.#cursor.buf;
    const start = bounds[at] as number;
    return new Uint8Array(buffer, byteOffset + start, (bounds[at + 1] as number) - start);
  }

  #text(bounds: Bounds, at: number): string {
    const start = bounds[at] as number;
    const end = bounds[at + 1] as number;
    if (end - start > MAX_STRING_BYTES) throw excess(MAX_STRING_BYTES, 'bytes in a string');
    return (this.#cursor.buf as Buffer).toString(undefined, start, end);
  }
}

/** Passes the fields from the cursor up to `end`, or as many as are read between two pauses. */
function recordSome(fields: Map<number, Field>, cursor: Cursor, end: number): void {
  for (let count = 0; count < FIELDS_PER_STEP && cursor.pos < end; count++) {
    cursor.pass(end);
    if (cursor.field <= LAST_FIELD) record(fields, cursor);
  }
}

function record(fields: Map<number, Field>, { field, wire, start, pos }: Cursor): void {
  const found = fields.get(field);
  if (!found) fields.set(field, { wires: 1 << wire, bounds: [start, pos] });
  else {
    found.wires |= 1 << wire;
    found.bounds.push(start, pos);
  }
}
