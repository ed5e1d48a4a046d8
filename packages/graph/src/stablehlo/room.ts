import type { Client } from '@tensorport/core';
import {
  byteLengthOf,
  checkFitsMemory,
  elementCount,
  formatType,
  type Steps,
} from '@tensorport/core/backend';
import type { Dim } from '../ir/dim.js';
import type { Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';

/** A value that is fused into its user is never stored, so one may well be this much larger than memory. */
const MOST_TIMES_MEMORY = 16;

/**
 * Throws if a program for the CPU has a value that is far larger than memory. The compiler may fuse it into
 * its user, so that no allocation fails, and a run of hours could not be cancelled.
 */
export function* checkRoom(
  client: Client,
  outputs: readonly Value[],
  sizeOf: (dim: Dim) => number,
): Steps {
  if (client.devices[0]?.kind !== 'cpu') return;
  let largest = { byteLength: 0, subject: '' };
  for (const value of yield* ancestry(outputs)) {
    const type = { dtype: value.dtype, shape: value.shape.map(sizeOf) };
    const byteLength = byteLengthOf(type.dtype, elementCount(type.shape));
    if (byteLength <= largest.byteLength) continue;
    largest = { byteLength, subject: `a value inside the model, ${formatType(type)},` };
  }
  checkFitsMemory(largest.byteLength, largest.subject, MOST_TIMES_MEMORY);
}
