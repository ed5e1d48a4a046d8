import { tmpdir } from 'node:os';
import { openAddon } from './addon.js';
import { type NativeMapping, originOf } from './mapping.js';

/** Less is not worth a file and a mapping of its own. */
const MIN_EVICTED_BYTES = 256 << 10;

/** The ranges of each copy that lie in a file by now. */
const spilled = new WeakMap<NativeMapping, Set<string>>();
/** One at a time, so that those of a model that has been disposed are never written. */
let last: Promise<void> = Promise.resolve();

/**
 * Takes a view of a model's file out of resident memory, for when a device has its own copy. The
 * view stays valid, and is paged in again if it is read. What a model keeps of a mapped file moves
 * to a temporary file with no name for that. It is a hint, and does nothing for any other array.
 * @public
 */
export function evict(view: Uint8Array): Promise<void> {
  if (view.byteLength < MIN_EVICTED_BYTES) return Promise.resolve();
  last = last.then(() => evictNow(view)).catch(() => {});
  return last;
}

async function evictNow(view: Uint8Array): Promise<void> {
  const origin = originOf(view);
  if (!origin) return;
  const { mapping } = origin;
  const key = `${origin.byteOffset} ${origin.byteLength}`;
  const moved = spilled.get(mapping) ?? new Set();
  if (mapping.backing || moved.has(key)) await openAddon().evict(...mapping.locate(origin));
  else if (mapping.canSpill && (await openAddon().spill(...mapping.locate(origin), tmpdir()))) {
    spilled.set(mapping, moved.add(key));
    mapping.held?.shrink(origin.byteLength);
  }
}
