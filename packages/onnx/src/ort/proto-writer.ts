import {
  allocateBytes,
  HeldMemory,
  inSlices,
  isTurnOver,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import { tooMuch } from '@tensorport/graph';
import { PbfWriter } from 'pbf';

/** Protobuf's own limit. */
export const MAX_MESSAGE_BYTES: number = 2 ** 31 - 1;

const [VARINT, DELIMITED] = [0, 2];
/** Every length takes this many bytes, so that it can be filled in afterwards with nothing moved. */
const LENGTH_BYTES = 5;
/** A longer array is referred to, and not copied. */
const MAX_COPIED_BYTES = 4096;

/** Writes a protobuf message in pieces, with pauses. Arrays that it is given must stay unchanged. */
export class ProtoWriter implements Disposable {
  readonly #pieces: Uint8Array[] = [];
  readonly #held: HeldMemory[] = [];
  #current = new PbfWriter();
  #lengthBefore = 0;

  get length(): number {
    return this.#lengthBefore + this.#current.pos;
  }

  integer(field: number, value: number | bigint): void {
    this.#writer().writeTag(field, VARINT);
    this.varint(value);
  }

  /** An integer with no tag. pbf writes only those that a double can hold. */
  varint(value: number | bigint): void {
    const writer = this.#writer();
    let rest = BigInt.asUintN(64, BigInt(value));
    writer.realloc(10);
    for (; rest > 0x7fn; rest >>= 7n) writer.buf[writer.pos++] = Number(rest & 0x7fn) | 0x80;
    writer.writeVarint(Number(rest));
  }

  float(field: number, value: number): void {
    this.#writer().writeFloatField(field, value);
  }

  string(field: number, value: string): void {
    this.#writer().writeStringField(field, value);
  }

  bytes(field: number, value: Uint8Array): void {
    const writer = this.#writer();
    writer.writeTag(field, DELIMITED);
    writer.writeVarint(value.length);
    this.encoded(value);
  }

  /** Adds bytes that are in the wire format already. */
  encoded(bytes: Uint8Array): void {
    if (bytes.length > MAX_COPIED_BYTES) {
      this.#endPiece();
      this.#add(bytes);
      return;
    }
    const writer = this.#writer();
    writer.realloc(bytes.length);
    writer.buf.set(bytes, writer.pos);
    writer.pos += bytes.length;
  }

  /** A message whose fields `content` writes, or a packed list. */
  *message(field: number, content: Steps): Steps {
    const end = this.#begin(field);
    yield* content;
    end();
    if (isTurnOver()) yield;
  }

  /** A message that `write` needs no pause for. */
  *leaf(field: number, write: () => void): Steps {
    const end = this.#begin(field);
    write();
    end();
    if (isTurnOver()) yield;
  }

  /** All that has been written, in order. */
  finish(): readonly Uint8Array[] {
    this.#endPiece();
    return this.#pieces;
  }

  /** The same in one array. */
  *join(): Steps<Uint8Array> {
    const whole = allocateBytes(this.length);
    let at = 0;
    for (const piece of this.finish()) {
      yield* inSlices(piece.length, SLICE_BYTES, (start, end) =>
        whole.set(piece.subarray(start, end), at + start),
      );
      at += piece.length;
    }
    return whole;
  }

  [Symbol.dispose](): void {
    for (const held of this.#held.splice(0)) held[Symbol.dispose]();
  }

  /** Leaves room for a message's length, and returns what fills it in. */
  #begin(field: number): () => void {
    const writer = this.#writer();
    writer.writeTag(field, DELIMITED);
    writer.realloc(LENGTH_BYTES);
    const at = writer.pos;
    writer.pos += LENGTH_BYTES;
    const start = this.length;
    return () => {
      const length = this.length - start;
      for (let place = 0; place < LENGTH_BYTES; place++) {
        const more = place < LENGTH_BYTES - 1 ? 0x80 : 0;
        writer.buf[at + place] = ((length >>> (7 * place)) & 0x7f) | more;
      }
    };
  }

  /** A piece stays short, because pbf copies all of it to grow. */
  #writer(): PbfWriter {
    if (this.#current.pos > SLICE_BYTES - 2 * MAX_COPIED_BYTES) this.#endPiece();
    return this.#current;
  }

  #endPiece(): void {
    const { buf, pos } = this.#current;
    this.#held.push(HeldMemory.take(buf.length, "a model's graph"));
    this.#current = new PbfWriter();
    this.#add(buf.subarray(0, pos));
  }

  #add(piece: Uint8Array): void {
    this.#pieces.push(piece);
    this.#lengthBefore += piece.length;
    if (this.#lengthBefore <= MAX_MESSAGE_BYTES) return;
    throw tooMuch(`as one ONNX file it would take more than ${MAX_MESSAGE_BYTES} bytes`);
  }
}
