import type { ArrayOf, DType, ReadOptions } from '@tensorport/core';
import {
  abortable,
  allocateBytes,
  arrayOver,
  checkFitsArray,
  checkNotTransferred,
  inSlices,
  paced,
  SLICE_BYTES,
  signalOf,
} from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type { Gpu } from './gpu.js';
import { download } from './memory.js';
import { pinnedBehind } from './pinned.js';
import type { Allocation, Stream } from './stream.js';

/** A checked read of a device buffer. */
export interface Selection<D extends DType> {
  readonly dtype: D;
  readonly allocation: Allocation;
  readonly stream: Stream;
  readonly byteOffset: number;
  readonly byteLength: number;
  /** The bytes of `into`. */
  readonly target: Uint8Array | undefined;
}

type Options<D extends DType> = ReadOptions<ArrayOf<D>> | undefined;

export async function read<D extends DType>(
  gpu: Gpu,
  selection: Selection<D>,
  options: Options<D>,
): Promise<ArrayOf<D>> {
  const { dtype, stream, byteLength, target } = selection;
  const signal = signalOf(options);
  const into = options?.into as ArrayOf<D>;
  if (queueDirectCopy(selection)) return abortable(stream.finish(), signal).then(() => into);
  const bytes = await abortable(downloadSnapshot(gpu, selection), signal);
  if (!target) return arrayOver(dtype, bytes);
  const copy = inSlices(byteLength, SLICE_BYTES, (start, end) => {
    checkNotTransferred(target, byteLength);
    target.set(bytes.subarray(start, end), start);
  });
  await paced(copy, signal);
  return into;
}

export function readSync<D extends DType>(
  selection: Selection<D>,
  options: Options<D>,
): ArrayOf<D> {
  const { dtype, stream, allocation, byteOffset, byteLength } = selection;
  signalOf(options);
  const target = selection.target ?? allocateBytes(byteLength);
  if (queueDirectCopy(selection)) stream.finishSync();
  else openAddon().downloadSync(stream.handle, allocation.handle, byteOffset, target);
  return options?.into ?? arrayOver(dtype, target);
}

/** Returns false, and does nothing, unless the target is pinned. */
function queueDirectCopy({ stream, allocation, byteOffset, target }: Selection<DType>): boolean {
  const pinned = target && pinnedBehind(target.buffer, stream);
  if (!pinned) return false;
  const to = [pinned, target.byteOffset, target.length] as const;
  openAddon().downloadPinned(stream.handle, allocation.handle, byteOffset, ...to);
  return true;
}

/** A download goes a chunk at a time, while the scope may already queue writes to the buffer. */
async function downloadSnapshot(gpu: Gpu, selection: Selection<DType>): Promise<Uint8Array> {
  const { stream, allocation, byteOffset, byteLength } = selection;
  checkFitsArray(byteLength);
  const snapshot = stream.copyOf(allocation, byteOffset, byteLength);
  try {
    return await download(gpu, snapshot, 0, byteLength);
  } finally {
    snapshot.free();
  }
}
