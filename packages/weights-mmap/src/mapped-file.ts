import { isAbsolute } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { abortable, checkFitsArray, inSlices, paced, SLICE_BYTES } from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type { NativeMapping } from './mapping.js';

/** A mapping under the path that led to it this time, beside which its other parts lie. */
export class MappedFile {
  readonly byteLength: number;

  /** For a copy of an array, `path` is only what errors call it. */
  constructor(
    readonly path: string,
    readonly mapping: NativeMapping,
  ) {
    this.byteLength = mapping.byteLength;
  }

  /** False for a copy of an array, which has nothing beside it. */
  get hasFolder(): boolean {
    return isAbsolute(this.path);
  }

  /** Throws unless this file, which is `kind`, came with a folder to find its other parts in. */
  checkHasFolder(kind: string): void {
    if (this.hasFolder) return;
    const detail = `${this.path} is ${kind}, whose other files cannot be found from its bytes.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix: 'Pass its path.' });
  }

  /** A copy of a range, whose pages are read off the event loop. Leave it unchanged. */
  async read(byteOffset: number, byteLength: number, signal?: AbortSignal): Promise<Uint8Array> {
    const range = this.mapping.locate({ byteOffset, byteLength });
    const { head } = this.mapping;
    const end = byteOffset + byteLength;
    if (end <= head.length) return head.subarray(byteOffset, end);
    checkFitsArray(byteLength);
    return abortable(openAddon().download(...range), signal);
  }

  /** A copy of a range in shared memory, made in slices. */
  async share(byteOffset: number, byteLength: number, signal?: AbortSignal): Promise<Uint8Array> {
    const bytes = new Uint8Array(new SharedArrayBuffer(byteLength));
    const copy = (start: number, end: number): void => {
      const [handle, at] = this.mapping.locate({
        byteOffset: byteOffset + start,
        byteLength: end - start,
      });
      openAddon().downloadSync(handle, at, bytes.subarray(start, end));
    };
    await paced(inSlices(byteLength, SLICE_BYTES, copy), signal);
    this.mapping.backing?.check();
    return bytes;
  }
}
