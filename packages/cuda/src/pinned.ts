import type { DType } from '@tensorport/core';
import {
  arrayOver,
  byteLengthOf,
  checkDType,
  checkFitsArray,
  HeldMemory,
  invalidArgument,
  isSize,
  leaseOf,
  offerLoan,
} from '@tensorport/core/backend';
import { openAddon, type PinnedHandle } from './addon.js';
import type { PinnedArray } from './api.js';
import type { Site } from './site.js';
import type { Stream } from './stream.js';

interface Pin {
  readonly handle: PinnedHandle;
  readonly site: Site;
  /** Nothing else leads to it, so it stops counting when a forgotten array is collected. */
  readonly held: HeldMemory;
}

/** By ArrayBuffer, and by the handle of each lease on one. */
const pins = new WeakMap<object, Pin>();

/** The pinned memory that `stream` can copy directly, if an ArrayBuffer or a lease is over some. */
export function pinnedBehind(view: object, stream: Stream): PinnedHandle | undefined {
  const pin = pins.get(view);
  return pin?.site.gpu.addressSpace === stream.addressSpace ? pin.handle : undefined;
}

export async function allocatePinned<D extends DType>(
  site: Site,
  dtype: D,
  length: number,
  signal: AbortSignal | undefined,
): Promise<PinnedArray<D>> {
  checkDType(dtype, 'the pinned array');
  if (!isSize(length)) throw invalidArgument('length', 'a non-negative integer', length);
  const byteLength = byteLengthOf(dtype, length);
  checkFitsArray(byteLength);
  const held = await HeldMemory.wait(byteLength, 'the pinned array', signal);
  const { handle, buffer } = await site.gpu
    .withStream((stream) => openAddon().allocatePinned(stream.handle, byteLength))
    .catch((error: unknown) => {
      held[Symbol.dispose]();
      throw error;
    });
  const pin = { handle, site, held };
  const claim = site.belongings.claim('pinned array', unpin(handle, new WeakRef(buffer)));
  claim.heldBy(buffer);
  pins.set(buffer, pin);
  offerLoan(buffer, {
    byteOffset: 0,
    held,
    lend() {
      const lease = openAddon().lendPinned(handle);
      pins.set(lease, pin);
      return leaseOf(openAddon(), lease);
    },
  });
  const dispose = (): void => claim.dispose();
  return { data: arrayOver(dtype, new Uint8Array(buffer)), dispose, [Symbol.dispose]: dispose };
}

/** The array is left whole: nothing tells whether a write is still reading it, on any thread. */
function unpin(handle: PinnedHandle, weak: WeakRef<ArrayBuffer>): () => void {
  return () => {
    const buffer = weak.deref();
    if (buffer) {
      pins.get(buffer)?.held[Symbol.dispose]();
      pins.delete(buffer);
      offerLoan(buffer, { refusal: 'its pinned array was disposed' });
    }
    openAddon().release(handle);
  };
}
