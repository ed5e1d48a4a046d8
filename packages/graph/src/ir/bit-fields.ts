import { badFile } from '../errors.js';
import * as dims from './dim.js';
import { elementwise } from './elementwise.js';
import { concat, narrow, reshape } from './layout.js';
import { axesFrom, sizeOf, type Value } from './value.js';

/** The first `count` codes along the last axis. A byte's lowest bits come first. */
export function unpack(bytes: Value, bits: number, count: number): Value {
  if (bytes.dtype !== 'uint8') throw badFile(`packed weights must be uint8, not ${bytes.dtype}`);
  const rank = bytes.shape.length;
  const column = reshape(bytes, [...bytes.shape, 1]);
  // A broadcast against a list of shifts would count as a repeat, and be done in every run.
  const fields = axesFrom(0, 8 / bits).map((field) =>
    elementwise('and', elementwise('shiftRight', column, field * bits), 2 ** bits - 1),
  );
  const shape = bytes.shape.with(-1, dims.multiply(sizeOf(bytes, -1), fields.length));
  return narrow(reshape(concat(fields, rank), shape), rank - 1, 0, count);
}
