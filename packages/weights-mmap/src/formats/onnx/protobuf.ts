import { TensorportError } from '@tensorport/core';
import { PbfReader } from 'pbf';

const WIRE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 } as const;
/** Over a whole file. Two bytes make a field or a message, which then takes far more of the heap. */
const MAX_FIELDS = 8_000_000;
const MAX_MESSAGES = 2_000_000;
/** Room for a tokenizer in a model's metadata. */
const MAX_STRING_BYTES = 100_000_000;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * An integer, which is a bigint only where a number would round it.
 * @public
 */
export type Integer = number | bigint;

/** Where one occurrence of a field lies. */
interface Span {
  readonly wire: number;
  readonly start: number;
  readonly end: number;
}

/** What all the messages of one file share. */
class Reader extends PbfReader {
  fieldCount = 0;
  messageCount = 0;
}

/**
 * A protobuf message, read by field number. pbf decodes the values and checks nothing, so this
 * checks every length and wire type first. Bytes and nested messages are views.
 * @public
 */
export class Message {
  readonly #reader: Reader;
  readonly #fields = new Map<number, Span[]>();

  static of(bytes: Uint8Array): Message {
    return new Message(new Reader(bytes), [{ start: 0, end: bytes.length }]);
  }

  private constructor(reader: Reader, parts: readonly Omit<Span, 'wire'>[]) {
    this.#reader = reader;
    if (++reader.messageCount > MAX_MESSAGES) throw excess(MAX_MESSAGES, 'protobuf messages');
    for (const { start, end } of parts) this.#index(start, end);
  }

  #index(start: number, end: number): void {
    const reader = this.#reader;
    for (reader.pos = start; reader.pos < end; ) {
      if (++reader.fieldCount > MAX_FIELDS) throw excess(MAX_FIELDS, 'protobuf fields');
      const tag = Number(this.#varint(end));
      const field = Math.floor(tag / 8);
      if (field <= 0) throw malformed(`there is no protobuf field at byte ${reader.pos - 1}`);
      const span = this.#span(tag % 8, end);
      const spans = this.#fields.get(field);
      if (spans) spans.push(span);
      else this.#fields.set(field, [span]);
    }
  }

  has(field: number): boolean {
    return this.#fields.has(field);
  }

  integer(field: number): Integer {
    let last: Integer = 0;
    for (const integer of this.integers(field)) last = integer;
    return last;
  }

  /** A repeated integer, packed or not. */
  *integers(field: number): Generator<Integer> {
    for (const { start, end } of this.#spans(field, WIRE.varint)) {
      for (let position = start; position < end; ) {
        this.#reader.pos = position;
        const value = this.#varint(end);
        position = this.#reader.pos;
        yield value;
      }
    }
  }

  /** The little-endian bytes of a repeated float or double, packed or not. */
  fixed(field: number, width: 4 | 8): Uint8Array {
    const spans = this.#spans(field, width === 4 ? WIRE.fixed32 : WIRE.fixed64);
    const parts = spans.map((span) => this.#view(span));
    const bytes = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
    if (bytes.length % width !== 0) throw malformed(`field ${field} ends inside a number`);
    return bytes;
  }

  bytes(field: number): Uint8Array | undefined {
    const span = this.#spans(field).at(-1);
    return span && this.#view(span);
  }

  string(field: number): string {
    return textOf(this.bytes(field));
  }

  strings(field: number): string[] {
    return this.#spans(field).map((span) => textOf(this.#view(span)));
  }

  message(field: number): Message | undefined {
    // Protobuf merges the occurrences of a message that is not a list.
    return this.has(field) ? new Message(this.#reader, this.#spans(field)) : undefined;
  }

  *messages(field: number): Generator<Message> {
    for (const span of this.#spans(field)) yield new Message(this.#reader, [span]);
  }

  #spans(field: number, unpacked: number = WIRE.delimited): readonly Span[] {
    const spans = this.#fields.get(field) ?? [];
    const wrong = spans.find(({ wire }) => wire !== unpacked && wire !== WIRE.delimited);
    if (wrong) throw malformed(`field ${field} at byte ${wrong.start} has the wrong type`);
    return spans;
  }

  #view({ start, end }: Span): Uint8Array {
    return this.#reader.buf.subarray(start, end);
  }

  #span(wire: number, limit: number): Span {
    const reader = this.#reader;
    let start = reader.pos;
    if (wire === WIRE.varint) this.#varint(limit);
    else if (wire === WIRE.fixed32) reader.pos += 4;
    else if (wire === WIRE.fixed64) reader.pos += 8;
    else if (wire === WIRE.delimited) {
      const length = Number(this.#varint(limit));
      start = reader.pos;
      reader.pos += length < 0 ? Number.POSITIVE_INFINITY : length;
    } else throw malformed(`there is no protobuf field at byte ${start - 1}`);
    if (reader.pos > limit) {
      throw malformed(
        `the field at byte ${start} needs ${reader.pos - limit} more bytes than it has`,
      );
    }
    return { wire, start, end: reader.pos };
  }

  #varint(limit: number): Integer {
    const reader = this.#reader;
    const start = reader.pos;
    try {
      const value = reader.readVarint(true);
      if (reader.pos <= limit) {
        return Number.isSafeInteger(value)
          ? value
          : exactly(reader.buf.subarray(start, reader.pos));
      }
    } catch {
      // pbf throws on a number that never ends, which is reported like one that ends too late.
    }
    throw malformed(`the number at byte ${start} has no end`);
  }
}

function textOf(bytes: Uint8Array | undefined): string {
  if (bytes && bytes.length > MAX_STRING_BYTES) throw excess(MAX_STRING_BYTES, 'bytes in a string');
  return utf8.decode(bytes);
}

function exactly(varint: Uint8Array): bigint {
  const bits = varint.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n);
  return BigInt.asIntN(64, bits);
}

function excess(limit: number, items: string): TensorportError {
  return new TensorportError('LIMIT_EXCEEDED', `it has more than ${limit} ${items}.`);
}

/** An error that does not yet name its file. */
export function malformed(problem: string): TensorportError {
  return new TensorportError('BAD_FILE', `${problem}.`);
}
