import type { ByteRange } from './api.js';
import type { NativeMapping } from './mapping.js';

/** An array holds 4 GiB on Node 20. */
const WINDOW_BYTES = 1 << 30;

/** Scoped views of mappings. An external buffer is slow to make and to empty, so neighbours share one. */
export class Windows {
  readonly #windows = new Map<NativeMapping, Uint8Array[]>();

  view(mapping: NativeMapping, range: Required<ByteRange>): Uint8Array {
    const start = range.byteOffset % WINDOW_BYTES;
    const end = start + range.byteLength;
    if (end > WINDOW_BYTES) return mapping.scopedBytes(range);
    return this.#window(mapping, Math.floor(range.byteOffset / WINDOW_BYTES)).subarray(start, end);
  }

  /** Views that cover a mapping of any size, in order. */
  cover(mapping: NativeMapping): Uint8Array[] {
    const length = Math.ceil(mapping.byteLength / WINDOW_BYTES);
    return Array.from({ length }, (_, position) => this.#window(mapping, position));
  }

  #window(mapping: NativeMapping, position: number): Uint8Array {
    const windows = this.#windows.get(mapping) ?? [];
    this.#windows.set(mapping, windows);
    const byteOffset = position * WINDOW_BYTES;
    const byteLength = Math.min(WINDOW_BYTES, mapping.byteLength - byteOffset);
    windows[position] ??= mapping.scopedBytes({ byteOffset, byteLength });
    return windows[position];
  }
}
