import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { tooMuch } from '@tensorport/graph';
import { MAX_NESTING } from '../read/functions.js';
import type { ProtoWriter } from './proto-writer.js';
import type { Shared } from './schema.js';
import type { Table } from './table.js';

/** Each subgraph takes three, and a type has a few. */
const MAX_DEPTH = 3 * MAX_NESTING + 16;
const NUMBERS_PER_STEP = 4096;

/** Writes the fields of one message from those of its table. */
export type Translation = (copy: Copy) => Steps;

/** Copies fields from a table to the message that is being written. */
export class Copy {
  constructor(
    readonly from: Table,
    readonly to: ProtoWriter,
    /** How many tables lie around this one. */
    readonly depth = 0,
  ) {}

  int32([slot, field]: Shared): void {
    this.to.integer(field, this.from.int32(slot));
  }

  int64([slot, field]: Shared): void {
    this.to.integer(field, this.from.int64(slot));
  }

  float([slot, field]: Shared): void {
    this.to.float(field, this.from.float32(slot));
  }

  text([slot, field]: Shared): void {
    this.to.bytes(field, this.from.text(slot));
  }

  floats([slot, field]: Shared): void {
    this.to.bytes(field, this.from.numbers(slot, 4));
  }

  /** A list of messages that have no nested ones, so `write` needs no pause. */
  *leaves([slot, field]: Shared, write: (copy: Copy) => void): Steps {
    for (const table of this.from.tables(slot)) {
      yield* this.to.leaf(field, () => write(new Copy(table, this.to)));
    }
  }

  *int64s([slot, field]: Shared): Steps {
    const { buffer, byteOffset, length } = this.from.numbers(slot, 8);
    if (length > 0) {
      yield* this.to.message(field, this.#packed(new DataView(buffer, byteOffset, length)));
    }
  }

  *texts([slot, field]: Shared): Steps {
    for (const text of this.from.texts(slot)) {
      this.to.bytes(field, text);
      if (isTurnOver()) yield;
    }
  }

  *table([slot, field]: Shared, translation: Translation): Steps {
    const table = this.from.table(slot);
    if (table) yield* this.nested(table, field, translation);
  }

  *tables([slot, field]: Shared, translation: Translation): Steps {
    for (const table of this.from.tables(slot)) yield* this.nested(table, field, translation);
  }

  nested(table: Table, field: number, translation: Translation): Steps {
    if (this.depth > MAX_DEPTH) throw tooMuch(`its tables nest more than ${MAX_DEPTH} deep`);
    return this.to.message(field, translation(new Copy(table, this.to, this.depth + 1)));
  }

  *#packed(numbers: DataView): Steps {
    for (let at = 0; at < numbers.byteLength; at += 8) {
      this.to.varint(numbers.getBigInt64(at, true));
      if (at > 0 && at % (8 * NUMBERS_PER_STEP) === 0) yield;
    }
  }
}
