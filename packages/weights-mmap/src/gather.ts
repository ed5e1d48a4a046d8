// Ranges of a mapped file, read into memory of the process's own.

import { availableParallelism } from 'node:os';
import { paced, type Steps } from '@tensorport/core/backend';
import { openAddon, READERS } from './addon.js';
import type { ByteRange } from './api.js';
import { cannotOpen } from './backing.js';
import { MIN_EVICTED_BYTES } from './eviction.js';
import { NativeMapping } from './mapping.js';

type Extent = Required<ByteRange>;

/** Enough for any runtime to borrow a weight in place. */
const ALIGNMENT = 64;
const JOB_BYTES = 8 << 20;
/** A reader has work while the event loop is busy, and an abort takes hold after these. */
const JOBS_AHEAD = 4;
const JOB_PIECES = 1024;

/** The copy of some ranges. */
export interface Gathered {
  /** The caller takes it over. */
  readonly copy: NativeMapping;
  /** Where each range is in it. */
  readonly extents: readonly Extent[];
}

/** Reads on several threads, and aligns each range. It throws if the file has changed meanwhile. */
export async function gather(
  source: NativeMapping,
  ranges: readonly Extent[],
  signal: AbortSignal | undefined,
): Promise<Gathered> {
  const { extents, jobs, byteLength } = await paced(plan(ranges), signal);
  const copy = NativeMapping.blank(source, byteLength);
  const readerCount = Math.min(READERS, availableParallelism());
  const read = async (_: unknown, at: number): Promise<void> => {
    for (let job = jobs.shift(); job && source.backing; job = jobs.shift()) {
      signal?.throwIfAborted();
      const [[from], [to]] = [source.locate(), copy.locate()];
      await openAddon()
        .readPieces(from, source.backing.watch, to, job, at % readerCount)
        .catch((cause: unknown) => {
          throw cannotOpen(source.path, cause);
        });
    }
  };
  try {
    const readers = Array.from({ length: readerCount * JOBS_AHEAD }, read);
    await Promise.all(readers).finally(() => source.backing?.check());
  } catch (error) {
    copy.release();
    throw error;
  }
  return { copy, extents };
}

/** Each job lists pieces as three numbers: where from, where to, and how many bytes. */
function* plan(
  ranges: readonly Extent[],
): Steps<{ extents: Extent[]; jobs: number[][]; byteLength: number }> {
  // Tied weights may name one range twice.
  const placed = new Map<string, Extent>();
  const extents: Extent[] = [...ranges];
  const jobs: number[][] = [];
  let [end, room] = [0, 0];
  for (const [count, at] of largeFirst(ranges).entries()) {
    const { byteOffset, byteLength } = ranges[at] as Extent;
    const key = `${byteOffset} ${byteLength}`;
    const known = placed.get(key);
    const extent = known ?? { byteOffset: Math.ceil(end / ALIGNMENT) * ALIGNMENT, byteLength };
    extents[at] = extent;
    if ((count + 1) % JOB_PIECES === 0) yield;
    if (known) continue;
    placed.set(key, extent);
    end = extent.byteOffset + byteLength;
    for (let done = 0; done < byteLength; ) {
      if (room === 0 || jobs.at(-1)?.length === 3 * JOB_PIECES) {
        jobs.push([]);
        room = JOB_BYTES;
      }
      const count = Math.min(room, byteLength - done);
      jobs.at(-1)?.push(byteOffset + done, extent.byteOffset + done, count);
      done += count;
      room -= count;
    }
  }
  return { extents, jobs, byteLength: end };
}

/** The ranges' positions. Those that may be evicted come to lie side by side, and so can go together. */
function largeFirst(ranges: readonly Extent[]): number[] {
  const [large, small]: [number[], number[]] = [[], []];
  ranges.forEach(({ byteLength }, at) => {
    (byteLength >= MIN_EVICTED_BYTES ? large : small).push(at);
  });
  return large.concat(small);
}
