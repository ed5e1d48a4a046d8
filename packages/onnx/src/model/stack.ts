import type { Client, DType, HostTensor, Tensor } from '@tensorport/core';
import {
  arrayOver,
  bytesOf,
  DTYPES,
  inSlices,
  paced,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import { invalid, quote, unsupported, within } from '../errors.js';
import type { Port } from '../read/graph.js';

/**
 * What a loop's body gives for one scan output, iteration by iteration. The rows are joined on the
 * host, since a program that joined them would be compiled again for each number of rows.
 */
export class Stack {
  readonly name: string;
  readonly #label: string;
  readonly #rows: Uint8Array[] = [];
  #dtype: DType | undefined;
  #shape: readonly number[];

  /** With no rows the declared type counts, in which a size that is left open is 0. */
  constructor({ name, dtype, shape = [] }: Port, label: string) {
    this.name = name;
    this.#label = label;
    this.#dtype = dtype;
    this.#shape = shape.map((size) => (typeof size === 'number' ? size : 0));
  }

  async push(row: Tensor, signal: AbortSignal | undefined): Promise<void> {
    const [expected, found] = [describe(this.#dtype, this.#shape), describe(row.dtype, row.shape)];
    if (this.#rows.length > 0 && found !== expected) {
      const problem = `the scan output ${quote(this.name)} is ${expected} at first, but ${found} in iteration ${this.#rows.length}`;
      throw within(this.#label, invalid(problem));
    }
    if (DTYPES[row.dtype].bits < 8) {
      throw within(this.#label, unsupported(`a scan output of ${row.dtype}`));
    }
    this.#dtype = row.dtype;
    this.#shape = row.shape;
    this.#rows.push(bytesOf(await row.read({ signal })));
  }

  async toTensor(client: Client, signal: AbortSignal | undefined): Promise<Tensor> {
    const dtype = this.#dtype;
    if (!dtype) {
      const what = `the scan output ${quote(this.name)}, with no iteration and no declared type,`;
      throw within(this.#label, unsupported(what));
    }
    const data = arrayOver(dtype, await paced(join(this.#rows), signal));
    const shape = [this.#rows.length, ...this.#shape];
    return client.tensor({ dtype, shape, data } as HostTensor, { copy: 'if-needed' });
  }
}

function describe(dtype: DType | undefined, shape: readonly number[]): string {
  return `${dtype} [${shape.join(', ')}]`;
}

function* join(rows: readonly Uint8Array[]): Steps<Uint8Array> {
  const length = rows[0]?.length ?? 0;
  const joined = new Uint8Array(rows.length * length);
  for (const [at, row] of rows.entries()) {
    yield* inSlices(length, SLICE_BYTES, (start, end) =>
      joined.set(row.subarray(start, end), at * length + start),
    );
  }
  return joined;
}
