import type { Extent } from './header.js';

/** A saved model's file, as its opener has mapped it. Disposing it empties every view that it gave. */
export interface SavedFile extends Disposable {
  /** What errors call it. */
  readonly name: string;
  readonly byteLength: number;
  /** A copy of the first bytes. */
  readonly head: Uint8Array;
  bytes(range: Extent): Uint8Array;
  /** Pages a range in, off the event loop. */
  prefetch(range: Extent): Promise<void>;
  /** Moves all of it to memory that nobody else can change. */
  keepWhole(): Promise<unknown>;
}
