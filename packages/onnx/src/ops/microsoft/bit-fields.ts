// What the operators on blocks of packed codes share.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  concat,
  elementwise,
  narrow,
  reshape,
  scalar,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';

export function blockSizeIn(attributes: Attributes, fallback?: number): number {
  const size = attributes.int('block_size', fallback);
  if (size >= 16 && Number.isInteger(Math.log2(size))) return size;
  throw badFile(`the attribute "block_size" must be a power of 2 from 16 up, but is ${size}`);
}

/** The zero point of codes that come with none. */
export function middle(bits: number): Value {
  return scalar('uint8', 2 ** (bits - 1));
}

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
