import { inSlices, paced, SLICE_BYTES } from '../async/steps.js';
import { checkNotTransferred } from '../host/arrays.js';
import { backingOf } from '../host/backing.js';
import type { StagingAddon } from './addon-memory.js';

/**
 * A copy of `bytes` that a native thread may read, even if this one ends.
 * @public
 */
export async function stage(
  addon: StagingAddon,
  bytes: Uint8Array,
  signal: AbortSignal | undefined,
): Promise<Disposable & { readonly handle: number }> {
  const { length } = bytes;
  const handle = addon.createStaging(length);
  const write = (start: number, end: number): void => {
    checkNotTransferred(bytes, length);
    addon.writeStaging(handle, start, bytes.subarray(start, end));
  };
  try {
    await paced(inSlices(length, SLICE_BYTES, write), signal);
    backingOf(bytes)?.check();
  } catch (error) {
    addon.release(handle);
    throw error;
  }
  return { handle, [Symbol.dispose]: () => addon.release(handle) };
}
