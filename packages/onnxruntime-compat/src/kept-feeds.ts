import type { Tensor as DeviceTensor, HostTensor } from '@tensorport/core';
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
import type { Feed } from './tensors.js';

/** Enough for an array of any dtype. */
const ALIGNMENT = 8;
/** Counting a smaller copy would take about as much memory as the copy does. */
const COUNTED_BYTES = 4096;

/** A copy of the feeds of a run that waits. One array holds them all, which takes far less heap than tensors. */
export class KeptFeeds {
  /** The type of each feed that was copied, and a handle of its own on each other. */
  readonly #kept: readonly (TensorType | DeviceTensor)[];
  readonly #bytes: Uint8Array;
  readonly #held: HeldMemory | undefined;

  constructor(feeds: readonly Feed[], names: readonly string[]) {
    const parts = feeds.flatMap((feed, at) => {
      if (isNative(feed)) return [];
      const subject = `input ${quote(names[at] as string)}`;
      const [dtype, count] = [checkDType(feed.dtype, subject), elementCount(feed.shape)];
      return [checkArray(feed.data, dtype, count, `the data of ${subject}`)];
    });
    const byteLength = parts.reduce((sum, { length }) => sum + aligned(length), 0);
    if (byteLength >= COUNTED_BYTES)
      this.#held = HeldMemory.take(byteLength, 'a copy of the feeds');
    this.#bytes = allocateBytes(byteLength);
    let start = 0;
    for (const part of parts) {
      this.#bytes.set(part, start);
      start += aligned(part.length);
    }
    this.#kept = feeds.map((feed) =>
      isNative(feed) ? feed.clone() : { dtype: feed.dtype, shape: feed.shape },
    );
  }

  /** The feeds that are on the device, for the run to take over. */
  get natives(): DeviceTensor[] {
    return this.#kept.filter(isNative);
  }

  /** Gives the feeds, which no longer count as memory in use. */
  take(): Feed[] {
    this.#held?.[Symbol.dispose]();
    let end = 0;
    return this.#kept.map((kept) => {
      if (isNative(kept)) return kept;
      const { dtype, shape } = kept;
      const [start, length] = [end, byteLengthOf(dtype, elementCount(shape))];
      end += aligned(length);
      const data = arrayOver(dtype, this.#bytes.subarray(start, start + length));
      return { dtype, shape, data } as HostTensor;
    });
  }
}

function isNative(feed: Feed | TensorType): feed is DeviceTensor {
  return 'device' in feed;
}

function aligned(byteLength: number): number {
  return Math.ceil(byteLength / ALIGNMENT) * ALIGNMENT;
}
