// Protobuf's wire format. pbf decodes numbers and checks nothing, so this checks every length first.

import { TensorportError } from '@tensorport/core';
import { PbfReader } from 'pbf';

export const WIRE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 } as const;

/** How many fields or numbers are read between two pauses. */
export const FIELDS_PER_STEP = 4096;

/**
 * An integer, which is a bigint only where a number would round it.
 * @public
 */
export type Integer = number | bigint;

/** Steps through a file's fields, and makes no object for any. */
export class Cursor extends PbfReader {
  /** Of the field that was passed last. Its value lies from `start` to `pos`. */
  field = 0;
  wire = 0;
  start = 0;

  /** Passes the field at `pos`, which must end by `limit`. */
  pass(limit: number): void {
    const tag = Number(this.varint(limit));
    this.field = Math.floor(tag / 8);
    this.wire = tag % 8;
    this.start = this.pos;
    if (this.field <= 0) throw noField(this.pos - 1);
    if (this.wire === WIRE.varint) this.#passVarint(limit);
    else if (this.wire === WIRE.fixed32) this.pos += 4;
    else if (this.wire === WIRE.fixed64) this.pos += 8;
    else if (this.wire === WIRE.delimited) {
      const length = Number(this.varint(limit));
      this.start = this.pos;
      this.pos += length < 0 ? Number.POSITIVE_INFINITY : length;
    } else throw noField(this.pos - 1);
    if (this.pos <= limit) return;
    throw malformed(
      `the field at byte ${this.start} needs ${this.pos - limit} more bytes than it has`,
    );
  }

  /** Reads the number at `pos`, which must end by `limit`. */
  varint(limit: number): Integer {
    const start = this.pos;
    this.#passVarint(limit);
    if (this.pos === start + 1) return this.buf[start] as number;
    this.pos = start;
    const value = this.readVarint(true);
    return Number.isSafeInteger(value) ? value : exactly(this.buf.subarray(start, this.pos));
  }

  #passVarint(limit: number): void {
    const start = this.pos;
    const end = Math.min(limit, start + 10);
    while (this.pos < end) if ((this.buf[this.pos++] as number) < 0x80) return;
    throw malformed(`the number at byte ${start} has no end`);
  }
}

function exactly(varint: Uint8Array): bigint {
  const bits = varint.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n);
  return BigInt.asIntN(64, bits);
}

function noField(position: number): TensorportError {
  return malformed(`there is no protobuf field at byte ${position}`);
}

/** Like `malformed`, for a limit. */
export function excess(limit: number, items: string): TensorportError {
  return new TensorportError('LIMIT_EXCEEDED', `it has more than ${limit} ${items}.`);
}

/** An error that does not yet name its file. */
export function malformed(problem: string): TensorportError {
  return new TensorportError('BAD_FILE', `${problem}.`);
}
