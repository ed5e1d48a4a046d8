import type { HostTensor } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  byteLengthOf,
  checkArray,
  checkDType,
  elementCount,
  HeldMemory,
  quote,
  type TensorType,
} from '@tensorport/core/backend';

/** Enough for an array of any dtype. */
const ALIGNMENT = 8;
/** Counting a smaller copy would take about as much memory as the copy does. */
const COUNTED_BYTES = 4096;

/** A copy of the feeds of a run that waits. One array holds them all, which takes far less heap than tensors. */
export class KeptFeeds {
  readonly #types: readonly TensorType[];
  readonly #bytes: Uint8Array;
  readonly #held: HeldMemory | undefined;

  constructor(feeds: readonly HostTensor[], names: readonly string[]) {
    const parts = feeds.map(({ dtype, shape, data }, at) => {
      const subject = `input ${quote(names[at] as string)}`;
      const count = elementCount(shape);
      return checkArray(data, checkDType(dtype, subject), count, `the data of ${subject}`);
    });
    const byteLength = parts.reduce((sum, { length }) => sum + aligned(length), 0);
    if (byteLength >= COUNTED_BYTES)
      this.#held = HeldMemory.take(byteLength, 'a copy of the feeds');
    this.#types = feeds.map(({ dtype, shape }) => ({ dtype, shape }));
    this.#bytes = allocateBytes(byteLength);
    let start = 0;
    for (const part of parts) {
      this.#bytes.set(part, start);
      start += aligned(part.length);
    }
  }

  /** Gives the feeds, which no longer count as memory in use. */
  take(): HostTensor[] {
    this.#held?.[Symbol.dispose]();
    let end = 0;
    return this.#types.map(({ dtype, shape }) => {
      const [start, length] = [end, byteLengthOf(dtype, elementCount(shape))];
      end += aligned(length);
      const data = arrayOver(dtype, this.#bytes.subarray(start, start + length));
      return { dtype, shape, data } as HostTensor;
    });
  }
}

function aligned(byteLength: number): number {
  return Math.ceil(byteLength / ALIGNMENT) * ALIGNMENT;
}
