import { tmpdir } from 'node:os';
import { openAddon } from './addon.js';
import type { ByteRange } from './api.js';
import { type NativeMapping, originOf } from './mapping.js';

/** Less is not worth a trip to another thread. */
export const MIN_EVICTED_BYTES = 32 << 10;
/** Less is not worth a file and a mapping of its own. */
const MIN_SPILLED_BYTES = 256 << 10;
/** Neighbours are written together up to this size. */
const MAX_JOINED_BYTES = 16 << 20;
/** What alignment may leave between neighbours. */
const MAX_GAP_BYTES = 64;

/** A range of a copy that lies in a file, or is to be moved to one. */
interface Spill {
  readonly byteOffset: number;
  byteLength: number;
  hasStarted: boolean;
  /** Whether it was moved. */
  readonly outcome: Promise<boolean>;
}

const spillsOf = new WeakMap<NativeMapping, Spill[]>();
/** One at a time, so that those of a model that has been disposed are never written. */
let last: Promise<unknown> = Promise.resolve();

/**
 * Takes a view of a model's file out of resident memory, for when a device has its own copy. The
 * view stays valid, and is paged in again if it is read. What a model keeps of a mapped file moves
 * to a temporary file with no name for that. It is a hint, and does nothing for any other array.
 * @public
 */
export async function evict(view: Uint8Array): Promise<void> {
  if (view.byteLength < MIN_EVICTED_BYTES) return;
  const origin = originOf(view);
  await (origin ? evictRange(origin.mapping, origin).catch(() => {}) : last);
}

async function evictRange(mapping: NativeMapping, range: Required<ByteRange>): Promise<unknown> {
  if (!mapping.backing) {
    if (!mapping.canSpill) return;
    const spills = spillsOf.get(mapping) ?? [];
    spillsOf.set(mapping, spills);
    const around = spills.findLast(
      (spill) => spill.byteOffset <= range.byteOffset && endOf(range) <= endOf(spill),
    );
    if (!around)
      return (joined(spills.at(-1), range) ?? startSpill(mapping, range, spills)).outcome;
    if (!(await around.outcome)) return;
  }
  return openAddon().evict(...mapping.locate(range));
}

/** The spill, if it can still grow by a range that follows it. */
function joined(spill: Spill | undefined, range: Required<ByteRange>): Spill | undefined {
  if (!spill || spill.hasStarted || spill.byteLength >= MAX_JOINED_BYTES) return undefined;
  const gap = range.byteOffset - endOf(spill);
  if (gap < 0 || gap >= MAX_GAP_BYTES) return undefined;
  spill.byteLength = endOf(range) - spill.byteOffset;
  return spill;
}

/** It is among `spills` unless it fails. */
function startSpill(mapping: NativeMapping, range: Required<ByteRange>, spills: Spill[]): Spill {
  const outcome = last.then(async () => {
    spill.hasStarted = true;
    const isMoved = await move(mapping, spill).catch(() => false);
    if (isMoved) mapping.held?.shrink(spill.byteLength);
    else spills.splice(spills.indexOf(spill), 1);
    return isMoved;
  });
  const spill: Spill = { ...range, hasStarted: false, outcome };
  spills.push(spill);
  last = outcome;
  return spill;
}

async function move(mapping: NativeMapping, range: Required<ByteRange>): Promise<boolean> {
  if (range.byteLength < MIN_SPILLED_BYTES) return false;
  return openAddon().spill(...mapping.locate(range), tmpdir());
}

function endOf({ byteOffset, byteLength }: Required<ByteRange>): number {
  return byteOffset + byteLength;
}
