// The outermost layer of MLIR's bytecode: integers of varying length, and sections.

import { inSlices, SLICE_BYTES, type Steps } from '../async/steps.js';
import type { TensorportError } from '../errors.js';
import { allocateBytes } from '../host/arrays.js';
import { refusal } from './outline.js';

export const MAGIC: Buffer = Buffer.from('ML\xefR', 'latin1');

const IS_ALIGNED = 0x80;
const PADDING = 0xcb;
const MAX_ALIGNMENT = 2 ** 16;

export function damaged(problem: string): TensorportError {
  return refusal(`its bytecode has an error: ${problem}.`, 'Copy it or export it again.');
}

/** The entry that a program refers to by its index. */
export function entryOf<T>(table: readonly T[], index: number): T {
  const entry = table[index];
  if (entry === undefined) throw damaged(`it refers to entry ${index} of ${table.length}`);
  return entry;
}

export interface Section {
  readonly id: number;
  readonly alignment: number;
  readonly start: number;
  readonly end: number;
}

/** Reads a range of a file. Positions count from the file's start. */
export class Cursor {
  constructor(
    readonly file: Buffer,
    public at = 0,
    readonly end: number = file.length,
  ) {}

  get isDone(): boolean {
    return this.at >= this.end;
  }

  /** Passes over bytes, and gives the position of the first. */
  skip(length: number): number {
    if (length > this.end - this.at) throw damaged(`it is cut short after byte ${this.at}`);
    this.at += length;
    return this.at - length;
  }

  byte(): number {
    return this.file.readUInt8(this.skip(1));
  }

  /** The first byte has as many trailing zeros as there are bytes after it. */
  integer(): number {
    const first = this.byte();
    if (first & 1) return first >> 1;
    const more = first === 0 ? 8 : 31 - Math.clz32(first & -first);
    let value = 0;
    for (let at = this.skip(more) + more - 1; at >= this.at - more; at--) {
      value = value * 256 + this.file.readUInt8(at);
    }
    return first === 0 ? value : value * 2 ** (7 - more) + (first >> (more + 1));
  }

  /** An integer whose lowest bit is a flag. */
  flagged(): [value: number, flag: boolean] {
    const both = this.integer();
    return [Math.floor(both / 2), both % 2 === 1];
  }

  /** A count, and then that many integers, or pairs of them. */
  integers(group = 1): number[] {
    const list: number[] = [];
    for (let count = this.integer() * group; count > 0; count--) list.push(this.integer());
    return list;
  }

  /** A length, and then that many bytes. */
  blob(): Cursor {
    return new Cursor(this.file, this.skip(this.integer()), this.at);
  }

  section(): Section {
    const head = this.byte();
    const length = this.integer();
    const alignment = head & IS_ALIGNED ? this.integer() : 1;
    if (alignment < 1 || alignment > MAX_ALIGNMENT) throw damaged(`it aligns to ${alignment}`);
    this.skip(paddingAt(this.at, alignment));
    return { id: head & ~IS_ALIGNED, alignment, start: this.skip(length), end: this.at };
  }
}

function paddingAt(position: number, alignment: number): number {
  return (alignment - (position % alignment)) % alignment;
}

/** How many bytes `encode` gives each integer. */
const ENCODED_BYTES = 9;

/** Integers in their widest form, whose length does not depend on the value. */
export function encode(values: readonly number[]): Buffer {
  const bytes = Buffer.alloc(values.length * ENCODED_BYTES);
  for (const [index, value] of values.entries()) {
    bytes.writeBigUInt64LE(BigInt(value), index * ENCODED_BYTES + 1);
  }
  return bytes;
}

/** New bytes for a range of the old. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly bytes: Uint8Array;
}

function lengthOf(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

/** The file with the splices, each of which lies within one of its outermost sections. */
export function* rewrite(
  file: Buffer,
  headerLength: number,
  sections: readonly Section[],
  splices: readonly Splice[],
): Steps<Uint8Array> {
  const ordered = splices.toSorted((a, b) => a.start - b.start);
  let pieces: Uint8Array[] = [file.subarray(0, headerLength)];
  for (const { id, alignment, start, end } of sections) {
    yield;
    const body: Uint8Array[] = [];
    let done = start;
    for (const splice of ordered.filter((it) => it.start >= start && it.end <= end)) {
      body.push(file.subarray(done, splice.start), splice.bytes);
      done = splice.end;
    }
    body.push(file.subarray(done, end));
    if (alignment === 1) pieces.push(Buffer.of(id), encode([lengthOf(body)]));
    else pieces.push(Buffer.of(id | IS_ALIGNED), encode([lengthOf(body), alignment]));
    pieces = pieces.concat([Buffer.alloc(paddingAt(lengthOf(pieces), alignment), PADDING)], body);
  }
  const written = allocateBytes(lengthOf(pieces));
  let at = 0;
  for (const piece of pieces) {
    yield* inSlices(piece.length, SLICE_BYTES, (from, to) =>
      written.set(piece.subarray(from, to), at + from),
    );
    at += piece.length;
  }
  return written;
}
