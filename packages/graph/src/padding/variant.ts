import { type Executable, hostTensor, type Tensor } from '@tensorport/core';
import { byteLengthOf, elementCount, Queue, viewOf } from '@tensorport/core/backend';
import type { Dim } from '../ir/dim.js';
import type { Sizes } from '../ir/scope.js';
import { padOnHost } from './pad-on-host.js';

/** Padding an input takes three more copies of it. From this size on, one run at a time holds them. */
const LARGE_BYTES = 2 ** 21;

/** What one call gives a program. */
export interface Request {
  readonly inputs: readonly Tensor[];
  readonly sizes: Sizes;
}

/** A program compiled for one layout. */
export class Variant implements Disposable {
  readonly #padding = new Queue(1);
  readonly #largePositions: readonly number[];

  /**
   * Takes over `executable`, whose last inputs are `runtimeSizes`. `outputShapes` are the true shapes
   * of its outputs.
   */
  constructor(
    readonly executable: Executable,
    readonly runtimeSizes: readonly Dim[],
    readonly outputShapes: readonly (readonly Dim[])[],
  ) {
    this.#largePositions = executable.inputs.flatMap(({ dtype }, at) =>
      byteLengthOf(dtype, elementCount(this.#shapeOf(at))) >= LARGE_BYTES ? at : [],
    );
  }

  /** Runs a call that fits the layout. Its outputs have their true shapes, over padded storage. */
  run(inputs: readonly Tensor[], sizes: Sizes, signal: AbortSignal | undefined): Promise<Tensor[]> {
    const padsLarge = this.#largePositions.some((at) => {
      using whole = storageOf(inputs[at] as Tensor, this.#shapeOf(at));
      return !whole;
    });
    const run = (): Promise<Tensor[]> => this.#padAndRun(inputs, sizes, signal);
    return padsLarge ? this.#padding.run(signal, run) : run();
  }

  async #padAndRun(
    inputs: readonly Tensor[],
    sizes: Sizes,
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    const padded: Tensor[] = [];
    try {
      for (const [position, input] of inputs.entries()) {
        const shape = this.#shapeOf(position);
        padded.push(storageOf(input, shape) ?? (await padOnHost([input], shape, signal)));
      }
      const scalars = this.runtimeSizes.map((size) => hostTensor('int64', [], [sizes.of(size)]));
      using outputs = await this.executable.run([...padded, ...scalars], { signal });
      return outputs.map((output, position) =>
        viewOf(output, this.outputShapes[position]?.map(sizes.of)),
      );
    } finally {
      for (const tensor of padded) tensor.dispose();
    }
  }

  /** Runs a merged layout, whose spare places get sizes of zero. It gives each request's outputs. */
  async runMerged(requests: readonly Request[]): Promise<Tensor[][]> {
    const stacked: Tensor[] = [];
    const lists = requests.map((): Tensor[] => []);
    try {
      for (const position of (requests[0] as Request).inputs.keys()) {
        const parts = requests.map(({ inputs }) => inputs[position] as Tensor);
        stacked.push(await padOnHost(parts, this.#shapeOf(position), undefined));
      }
      const vectors = this.runtimeSizes.map((size) => {
        const shape = this.#shapeOf(stacked.length);
        const sizes = Array.from(
          { length: elementCount(shape) },
          (_, at) => requests[at]?.sizes.of(size) ?? 0,
        );
        return hostTensor('int64', shape, sizes);
      });
      using outputs = await this.executable.run([...stacked, ...vectors]);
      for (const [position, output] of outputs.entries())
        await this.#unstack(output, position, requests, lists);
      return lists;
    } catch (error) {
      for (const tensor of lists.flat()) tensor.dispose();
      throw error;
    } finally {
      for (const tensor of stacked) tensor.dispose();
    }
  }

  [Symbol.dispose](): void {
    this.executable.dispose();
  }

  /** Gives each request its part of an output. */
  async #unstack(
    output: Tensor,
    position: number,
    requests: readonly Request[],
    lists: Tensor[][],
  ): Promise<void> {
    const { dtype } = output;
    const shape = output.shape.slice(1);
    const byteLength = byteLengthOf(dtype, elementCount(shape));
    using buffer = await output.toBuffer();
    for (const [at, { sizes }] of requests.entries()) {
      using part = await buffer.toTensor(dtype, shape, { byteOffset: at * byteLength });
      lists[at]?.push(viewOf(part, this.outputShapes[position]?.map(sizes.of)));
    }
  }

  #shapeOf(position: number): readonly number[] {
    return this.executable.inputs[position]?.shape as readonly number[];
  }
}

/** All of a tensor's storage, if that has this shape. */
function storageOf(tensor: Tensor, shape: readonly number[]): Tensor | undefined {
  const whole = viewOf(tensor);
  if (whole.shape.every((length, axis) => length === shape[axis])) return whole;
  whole.dispose();
  return undefined;
}
