import type { Client, DType, Tensor } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  byteLengthOf,
  DTYPES,
  elementCount,
  formatType,
  inSlices,
  paced,
  SLICE_BYTES,
  type Steps,
  type TensorType,
} from '@tensorport/core/backend';
import { invalid, quote, tooMuch, unsupported, within } from '../errors.js';
import { upload } from '../upload.js';
import type { Port } from './plan.js';

/** A loop that never ends would otherwise fill the memory. */
const MAX_STACKED_BYTES = 2 ** 31;
/** Small rows share a block, since an array for each would fill V8's heap before the limit. */
const BLOCK_BYTES = 2 ** 16;

/**
 * What a loop's body gives for one scan output, iteration by iteration. The rows are joined on the
 * host, since a program that joined them would be compiled again for each number of rows.
 */
export class Stack {
  readonly name: string;
  readonly #label: string;
  /** How many rows are sure to come, if one does. */
  readonly #sureRows: number;
  /** Equally long, and full but for the last. */
  readonly #blocks: Uint8Array[] = [];
  #rows = 0;
  #type: TensorType | undefined;

  /** With no rows the declared type counts, in which a size that is left open is 0. */
  constructor({ name, dtype, shape = [] }: Port, label: string, sureRows: number) {
    this.#sureRows = sureRows;
    this.name = name;
    this.#label = label;
    this.#type = dtype && {
      dtype,
      shape: shape.map((size) => (typeof size === 'number' ? size : 0)),
    };
  }

  async push(row: Tensor, signal: AbortSignal | undefined): Promise<void> {
    const { dtype, shape } = row;
    const length = byteLengthOf(dtype, elementCount(shape));
    const problem = this.#problemWith(row, length);
    if (problem) throw within(this.#label, problem);
    this.#type = { dtype, shape };
    const rowsPerBlock = Math.ceil(BLOCK_BYTES / length);
    const start = (this.#rows++ % rowsPerBlock) * length;
    if (length === 0) return;
    if (start === 0) this.#blocks.push(allocateBytes(rowsPerBlock * length));
    const place = (this.#blocks.at(-1) as Uint8Array).subarray(start, start + length);
    await row.read({ into: arrayOver<DType>(dtype, place), signal });
  }

  async toTensor(client: Client, signal: AbortSignal | undefined): Promise<Tensor> {
    if (!this.#type) {
      const what = `the scan output ${quote(this.name)}, with no iteration and no declared type,`;
      throw within(this.#label, unsupported(what));
    }
    const { dtype } = this.#type;
    const shape = [this.#rows, ...this.#type.shape];
    const bytes = await paced(join(this.#blocks, byteLengthOf(dtype, elementCount(shape))), signal);
    return upload(client, dtype, shape, bytes, signal);
  }

  #problemWith(row: TensorType, length: number): Error | undefined {
    const subject = `the scan output ${quote(this.name)}`;
    const found = formatType(row);
    const expected = this.#type && this.#rows > 0 ? formatType(this.#type) : found;
    if (found !== expected) {
      return invalid(`${subject} is ${expected} at first, but ${found} in iteration ${this.#rows}`);
    }
    if (DTYPES[row.dtype].bits < 8) return unsupported(`a scan output of ${row.dtype}`);
    const most = Math.floor(MAX_STACKED_BYTES / length);
    if (Math.max(this.#rows + 1, this.#sureRows) <= most) return undefined;
    return tooMuch(
      `${subject} can have ${MAX_STACKED_BYTES} bytes, but would have more in iteration ${most}`,
    );
  }
}

/** The first `length` bytes of the blocks. */
function* join(blocks: readonly Uint8Array[], length: number): Steps<Uint8Array> {
  const joined = allocateBytes(length);
  for (const [at, block] of blocks.entries()) {
    const offset = at * block.length;
    yield* inSlices(Math.min(block.length, length - offset), SLICE_BYTES, (start, end) =>
      joined.set(block.subarray(start, end), offset + start),
    );
  }
  return joined;
}
