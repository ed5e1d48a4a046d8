import { arrayOver, byteLengthOf, elementCount, type TensorType } from '@tensorport/core/backend';
import type { BufferHandle } from './addon.js';

const WORD = Float64Array.BYTES_PER_ELEMENT;

/**
 * The inputs and outputs of a brief run in one array, so that one call of the addon does it all. It starts with
 * doubles: the most bytes that the run may take, how many inputs it has, and for each the offset and length of
 * its bytes, its rank and its sizes. The addon writes each output's buffer after those.
 */
export class Parcel {
  readonly bytes: Uint8Array;
  readonly #inputs: readonly Float64Array[];
  readonly #outputs: Float64Array;

  constructor(types: readonly TensorType[], outputCount: number, mostBytes: number) {
    const wordCount = types.reduce((sum, { shape }) => sum + 3 + shape.length, 2);
    let end = (wordCount + outputCount) * WORD;
    const ranges = types.map(({ dtype, shape }) => {
      const [start, length] = [end, byteLengthOf(dtype, elementCount(shape))];
      end += Math.ceil(length / WORD) * WORD;
      return { dtype, shape, start, length };
    });
    const words = new Float64Array(end / WORD);
    const entries = ranges.flatMap(({ shape, start, length }) => [
      start,
      length,
      shape.length,
      ...shape,
    ]);
    words.set([mostBytes, types.length, ...entries]);
    this.bytes = new Uint8Array(words.buffer);
    this.#outputs = words.subarray(wordCount, wordCount + outputCount);
    this.#inputs = ranges.map(
      ({ dtype, start, length }) =>
        arrayOver(dtype, this.bytes.subarray(start, start + length)) as Float64Array,
    );
  }

  /** Each array is its dtype's, and as long as its input. */
  pack(arrays: readonly ArrayBufferView[]): void {
    this.#inputs.forEach((input, at) => {
      input.set(arrays[at] as Float64Array);
    });
  }

  output(position: number): BufferHandle {
    return this.#outputs[position] as BufferHandle;
  }
}
