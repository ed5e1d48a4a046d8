import { TensorportError } from '@tensorport/core';
import {
  allocateBytes,
  checkFitsArray,
  inSlices,
  leaseOf,
  offerLoan,
  paced,
  SLICE_BYTES,
} from '@tensorport/core/backend';
import type { Addon, HostBufferHandle } from '../addon.js';
import type { HostBuffer } from '../api.js';

interface Hold {
  readonly addon: Addon;
  readonly handle: HostBufferHandle;
}

const forgotten = new FinalizationRegistry<Hold>(({ addon, handle }) => addon.release(handle));

/** One hold on TensorRT's memory. The view and each lease have holds of their own. */
export class NativeHostBuffer implements HostBuffer {
  readonly size: number;
  #hold: Hold | undefined;
  #view: Uint8Array<ArrayBuffer> | undefined;

  constructor(addon: Addon, { handle, size }: { handle: HostBufferHandle; size: number }) {
    this.size = size;
    this.#hold = { addon, handle };
    forgotten.register(this, this.#hold, this);
  }

  get bytes(): Uint8Array {
    const { addon, handle } = this.#held();
    // A view that was transferred is empty, and its memory stays with whoever took it.
    if (this.#view?.length === this.size) return this.#view;
    checkFitsArray(this.size);
    const buffer = addon.viewHostBuffer(handle);
    // The loan keeps `this`, and so the handle, for as long as the view is reachable.
    const lend = () => leaseOf(addon, addon.lendHostBuffer(this.#held().handle));
    offerLoan(buffer, { byteOffset: 0, lend });
    this.#view = new Uint8Array(buffer);
    return this.#view;
  }

  /** The bytes in ordinary memory. Unlike a view, that lets `dispose` free TensorRT's at once. */
  async copy(signal: AbortSignal | undefined): Promise<Uint8Array> {
    const { addon, handle } = this.#held();
    const copy = allocateBytes(this.size);
    const read = (start: number, end: number): void =>
      addon.readHostBuffer(handle, start, copy.subarray(start, end));
    await paced(inSlices(copy.length, SLICE_BYTES, read), signal);
    return copy;
  }

  dispose(): void {
    if (!this.#hold) return;
    const { addon, handle } = this.#hold;
    this.#hold = undefined;
    forgotten.unregister(this);
    addon.release(handle);
    // The view is left whole: nothing tells whether a write is still reading it, on any thread.
    if (this.#view) offerLoan(this.#view.buffer, { refusal: 'its host buffer was disposed' });
    this.#view = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #held(): Hold {
    if (this.#hold) return this.#hold;
    throw new TensorportError('DISPOSED', 'the host buffer was disposed.');
  }
}
