// Protobuf's wire format, with every length checked.

import { TensorportError } from '@tensorport/core';

export const WIRE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 } as const;

/** How many fields or numbers are read between two pauses. */
export const FIELDS_PER_STEP = 4096;

/** A double holds every number of so many groups of seven bits. */
const MOST_EXACT_BYTES = 7;

/**
 * An integer, which is a bigint only where a number would round it.
 * @public
 */
export type Integer = number | bigint;

/** Steps through a file's fields, and makes no object for any. */
export class Cursor {
  pos = 0;
  /** Of the field that was passed last. Its value lies from `start` to `pos`. */
  field = 0;
  wire = 0;
  start = 0;

  constructor(readonly buf: Uint8Array) {}

  /** Passes the field at `pos`, which must end by `limit`. */
  pass(limit: number): void {
    const tag = this.#size(limit);
    const wire = tag % 8;
    this.field = (tag - wire) / 8;
    this.wire = wire;
    this.start = this.pos;
    if (this.field <= 0) throw noField(this.pos - 1);
    if (wire === WIRE.delimited) {
      const length = this.#size(limit);
      this.start = this.pos;
      this.pos += length < 0 ? Number.POSITIVE_INFINITY : length;
    } else if (wire === WIRE.varint) this.#passVarint(limit);
    else if (wire === WIRE.fixed32) this.pos += 4;
    else if (wire === WIRE.fixed64) this.pos += 8;
    else throw noField(this.pos - 1);
    if (this.pos <= limit) return;
    throw malformed(
      `the field at byte ${this.start} needs ${this.pos - limit} more bytes than it has`,
    );
  }

  /** Reads the number at `pos`, which must end by `limit`. */
  varint(limit: number): Integer {
    const { buf, pos: start } = this;
    this.#passVarint(limit);
    if (this.pos - start > MOST_EXACT_BYTES) return exactly(buf.subarray(start, this.pos));
    let value = 0;
    for (let at = this.pos - 1; at >= start; at--)
      value = value * 0x80 + ((buf[at] as number) & 0x7f);
    return value;
  }

  /** A tag or a length, most of which take one byte. */
  #size(limit: number): number {
    const first = this.pos < limit ? (this.buf[this.pos] as number) : 0x80;
    if (first >= 0x80) return Number(this.varint(limit));
    this.pos++;
    return first;
  }

  #passVarint(limit: number): void {
    const start = this.pos;
    const end = Math.min(limit, start + 10);
    while (this.pos < end) if ((this.buf[this.pos++] as number) < 0x80) return;
    throw malformed(`the number at byte ${start} has no end`);
  }
}

/** A number of up to 64 bits, in two's complement. */
function exactly(varint: Uint8Array): Integer {
  let low = 0;
  let high = 0;
  for (let at = varint.length - 1; at >= 0; at--) {
    high = (high << 7) | (low >>> 25);
    low = (low << 7) | ((varint[at] as number) & 0x7f);
  }
  const value = high * 2 ** 32 + (low >>> 0);
  return Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low >>> 0);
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
