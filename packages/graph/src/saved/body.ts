import type { FileHandle } from 'node:fs/promises';
import type { Tensor } from '@tensorport/core';
import { byteLengthOf, bytesOf, elementCount, writeAt } from '@tensorport/core/backend';
import { aligned, checksum } from './container.js';
import type { Extent, SavedWeight } from './header.js';

/** How much of a weight is on the host at a time. */
const SLICE_ELEMENTS = 1 << 20;

/** The executables and the weights that are to be saved, each with its place in the file. */
export class Body {
  readonly #executables: Uint8Array[] = [];
  /** The position of each. Variants have the same tensor for the same weight. */
  readonly #weights = new Map<Tensor, number>();
  #executablesEnd = 0;

  addExecutable(bytes: Uint8Array): Extent {
    const byteOffset = this.#executablesEnd;
    this.#executables.push(bytes);
    this.#executablesEnd = aligned(byteOffset + bytes.length);
    return { byteOffset, byteLength: bytes.length };
  }

  /** Gives the weight's position. The tensor must last until `write` is done. */
  addWeight(tensor: Tensor): number {
    const position = this.#weights.get(tensor) ?? this.#weights.size;
    this.#weights.set(tensor, position);
    return position;
  }

  describe(): { weights: SavedWeight[]; bodyLength: number } {
    let bodyLength = this.#executablesEnd;
    const weights = [...this.#weights.keys()].map(({ dtype, shape }) => {
      const [byteOffset, byteLength] = [bodyLength, byteLengthOf(dtype, elementCount(shape))];
      bodyLength = aligned(byteOffset + byteLength);
      return { dtype, shape, byteOffset, byteLength };
    });
    return { weights, bodyLength };
  }

  /** Writes it from `start` on, which is aligned, and gives its checksum. */
  async write(file: FileHandle, start: number, signal: AbortSignal | undefined): Promise<number> {
    let [position, sum] = [start, 0];
    const append = async (bytes: Uint8Array): Promise<void> => {
      sum = await checksum(bytes, sum, signal);
      await writeAt(file, bytes, position);
      position += bytes.length;
    };
    const align = (): Promise<void> => append(new Uint8Array(aligned(position) - position));
    for (const executable of this.#executables) await append(executable).then(align);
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
