// FlatBuffers' wire format. Its own JavaScript library follows offsets without checking any.

import { badFile, tooMuch } from '@tensorport/graph';

/** Twice the fields that a ModelProto may have, since each value is listed once more here. */
const MAX_OFFSETS = 16_000_000;
/** Writers store a name once, and refer to it from each node that uses it. */
const MAX_TEXT_PER_BYTE = 16;
const MAX_EXTRA_TEXT = 16 << 20;

/** A file, and how much more of it may be read. Without such an allowance, shared tables multiply. */
class Source {
  readonly view: DataView;
  #offsets = 0;
  readonly #left: Record<'text' | 'numbers', number>;

  constructor(readonly bytes: Uint8Array) {
    const { buffer, byteOffset, length } = bytes;
    this.view = new DataView(buffer, byteOffset, length);
    this.#left = { numbers: length, text: MAX_TEXT_PER_BYTE * length + MAX_EXTRA_TEXT };
  }

  /** `at` itself, if so many bytes lie there. */
  inside(at: number, length: number): number {
    if (at >= 0 && at + length <= this.bytes.length) return at;
    throw badFile(`it refers to ${length} bytes at ${at}, but has ${this.bytes.length} in all`);
  }

  uint16(at: number): number {
    return this.view.getUint16(this.inside(at, 2), true);
  }

  uint32(at: number): number {
    return this.view.getUint32(this.inside(at, 4), true);
  }

  /** Where the offset at `at` leads, which is always further on, so there is no cycle. */
  follow(at: number): number {
    const offset = this.uint32(at);
    if (offset < 4) throw badFile(`the offset at byte ${at} leads to itself`);
    if (++this.#offsets > this.bytes.length / 4) throw overshared();
    if (this.#offsets > MAX_OFFSETS) throw tooMuch(`it has more than ${MAX_OFFSETS} offsets`);
    return at + offset;
  }

  /** The elements of the vector or the string at `at`. */
  elements(at: number, width: number, kind: 'text' | 'numbers'): Uint8Array {
    const length = this.uint32(at) * width;
    const start = this.inside(at + 4, length);
    this.#left[kind] -= length;
    if (this.#left[kind] < 0) throw overshared();
    return this.bytes.subarray(start, start + length);
  }
}

function overshared(): Error {
  return badFile('it refers to its own parts so often that they add up to more than it holds');
}

/** A table, read by the position of each field in its schema. What it lacks is 0 or empty. */
export class Table {
  readonly #source: Source;
  readonly #at: number;
  readonly #slotsAt: number;
  readonly #slotCount: number;

  static rootOf(bytes: Uint8Array): Table {
    const source = new Source(bytes);
    return new Table(source, source.follow(0));
  }

  private constructor(source: Source, at: number) {
    const layoutAt = at - (source.uint32(at) | 0);
    this.#source = source;
    this.#at = at;
    this.#slotsAt = layoutAt + 4;
    this.#slotCount = Math.floor((source.uint16(layoutAt) - 4) / 2);
  }

  has(slot: number): boolean {
    return this.#place(slot, 0) !== undefined;
  }

  uint8(slot: number): number {
    const at = this.#place(slot, 1);
    return at ? this.#source.view.getUint8(at) : 0;
  }

  int32(slot: number): number {
    const at = this.#place(slot, 4);
    return at ? this.#source.view.getInt32(at, true) : 0;
  }

  int64(slot: number): bigint {
    const at = this.#place(slot, 8);
    return at ? this.#source.view.getBigInt64(at, true) : 0n;
  }

  float32(slot: number): number {
    const at = this.#place(slot, 4);
    return at ? this.#source.view.getFloat32(at, true) : 0;
  }

  /** A view of a string's bytes, which need not be UTF-8. */
  text(slot: number): Uint8Array {
    const at = this.#target(slot);
    return at ? this.#source.elements(at, 1, 'text') : new Uint8Array(0);
  }

  /** A view of a vector of numbers that are each `width` bytes wide. */
  numbers(slot: number, width: number): Uint8Array {
    const at = this.#target(slot);
    return at ? this.#source.elements(at, width, 'numbers') : new Uint8Array(0);
  }

  /** Where in the file one of these views starts. */
  offsetOf(view: Uint8Array): number {
    return view.byteOffset - this.#source.bytes.byteOffset;
  }

  table(slot: number): Table | undefined {
    const at = this.#target(slot);
    return at ? new Table(this.#source, at) : undefined;
  }

  *tables(slot: number): Generator<Table> {
    for (const at of this.#targets(slot)) yield new Table(this.#source, at);
  }

  *texts(slot: number): Generator<Uint8Array> {
    for (const at of this.#targets(slot)) yield this.#source.elements(at, 1, 'text');
  }

  #place(slot: number, width: number): number | undefined {
    const offset = slot < this.#slotCount ? this.#source.uint16(this.#slotsAt + 2 * slot) : 0;
    return offset ? this.#source.inside(this.#at + offset, width) : undefined;
  }

  #target(slot: number): number | undefined {
    const at = this.#place(slot, 4);
    return at && this.#source.follow(at);
  }

  *#targets(slot: number): Generator<number> {
    const at = this.#target(slot);
    if (!at) return;
    const length = 4 * this.#source.uint32(at);
    const start = this.#source.inside(at + 4, length);
    for (let entry = start; entry < start + length; entry += 4) yield this.#source.follow(entry);
  }
}
