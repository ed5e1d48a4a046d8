import type { FileHandle } from 'node:fs/promises';
import type { Tensor } from '@tensorport/core';
import {
  byteLengthOf,
  bytesOf,
  elementCount,
  replaceFile,
  writeAt,
} from '@tensorport/core/backend';
import { aligned, checksum, encodeHeader } from './container.js';
import type { Extent, Header, SavedWeight } from './header.js';

/** How much of a weight is on the host at a time. */
const SLICE_ELEMENTS = 1 << 20;

/** The executables or the source, and the weights, that are to be saved, each with its place in the file. */
export class Body {
  readonly #parts: (readonly Uint8Array[])[] = [];
  /** The position of each. Variants have the same tensor for the same weight. */
  readonly #weights = new Map<Tensor, number>();
  #partsEnd = 0;

  /** Adds one part, which comes in pieces. They must last until `write` is done. */
  addBytes(pieces: readonly Uint8Array[]): Extent {
    const byteOffset = this.#partsEnd;
    const byteLength = pieces.reduce((sum, { length }) => sum + length, 0);
    this.#parts.push(pieces);
    this.#partsEnd = aligned(byteOffset + byteLength);
    return { byteOffset, byteLength };
  }

  /** Gives the weight's position. The tensor must last until `write` is done. */
  addWeight(tensor: Tensor): number {
    const position = this.#weights.get(tensor) ?? this.#weights.size;
    this.#weights.set(tensor, position);
    return position;
  }

  #describe(): { weights: SavedWeight[]; bodyLength: number } {
    let bodyLength = this.#partsEnd;
    const weights = [...this.#weights.keys()].map(({ dtype, shape }) => {
      const [byteOffset, byteLength] = [bodyLength, byteLengthOf(dtype, elementCount(shape))];
      bodyLength = aligned(byteOffset + byteLength);
      return { dtype, shape, byteOffset, byteLength };
    });
    return { weights, bodyLength };
  }

  /** Writes the whole file beside `path`, and then renames it into place. */
  write(
    path: string,
    fields: Omit<Header, 'weights' | 'bodyLength'>,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const header = { ...fields, ...this.#describe() };
    const fill = async (file: FileHandle): Promise<void> => {
      const bodyChecksum = await this.#writeFrom(file, encodeHeader(header, 0).length, signal);
      await writeAt(file, encodeHeader(header, bodyChecksum), 0);
    };
    return replaceFile(path, fill, signal);
  }

  /** Writes the body from `start` on, which is aligned, and gives its checksum. */
  async #writeFrom(
    file: FileHandle,
    start: number,
    signal: AbortSignal | undefined,
  ): Promise<number> {
    let [position, sum] = [start, 0];
    const append = async (bytes: Uint8Array): Promise<void> => {
      sum = await checksum(bytes, sum, signal);
      await writeAt(file, bytes, position);
      position += bytes.length;
    };
    const align = (): Promise<void> => append(new Uint8Array(aligned(position) - position));
    for (const pieces of this.#parts) {
      for (const piece of pieces) await append(piece);
      await align();
    }
    for (const tensor of this.#weights.keys()) {
      const count = elementCount(tensor.shape);
      for (let offset = 0; offset < count; offset += SLICE_ELEMENTS) {
        const length = Math.min(SLICE_ELEMENTS, count - offset);
        await append(bytesOf(await tensor.read({ offset, length, signal })));
      }
      await align();
    }
    return sum;
  }
}
