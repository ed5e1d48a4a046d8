// The caches of one sequence.

import type { HostTensor, Tensor } from '@tensorport/core';
import { elementCount } from '@tensorport/core/backend';
import { type CachePort, zerosOf } from './ports.js';

/** A tensor for each of a model's caches, and the tokens that they hold. It never changes. */
export class Past implements Disposable {
  readonly tokens: readonly number[];
  readonly #ports: readonly CachePort[];
  /** None before the first token. */
  readonly #tensors: readonly Tensor[];

  /** Takes over the tensors. */
  constructor(
    ports: readonly CachePort[],
    tokens: readonly number[] = [],
    tensors: readonly Tensor[] = [],
  ) {
    this.tokens = tokens;
    this.#ports = ports;
    this.#tensors = tensors;
  }

  /** How many of `tokens` it can stand for. A state, or a cache that drops its oldest rows, cannot be cut. */
  sharedWith(tokens: readonly number[]): number {
    const own = this.tokens;
    const first = own.findIndex((token, at) => token !== tokens[at]);
    if (first === -1) return own.length;
    const hasEveryRow = ({ axis }: CachePort, at: number): boolean =>
      axis !== undefined && this.#tensors[at]?.shape[axis] === own.length;
    return this.#ports.every(hasEveryRow) ? first : 0;
  }

  /** Another hold on the same memory. */
  clone(): Past {
    const tensors = this.#tensors.map((tensor) => tensor.clone());
    return new Past(this.#ports, this.tokens, tensors);
  }

  /** The inputs for a run that goes on after its first `length` tokens. */
  async feedsAt(length: number): Promise<Record<string, Tensor | HostTensor>> {
    const feeds: Record<string, Tensor | HostTensor> = {};
    for (const [at, { input, dtype, shape, axis }] of this.#ports.entries()) {
      const tensor = this.#tensors[at];
      if (!tensor) feeds[input] = zerosOf(dtype, shape);
      else if (length === this.tokens.length) feeds[input] = tensor;
      else feeds[input] = await startOf(tensor, axis as number, length);
    }
    return feeds;
  }

  [Symbol.dispose](): void {
    for (const tensor of this.#tensors) tensor.dispose();
  }
}

async function startOf(tensor: Tensor, axis: number, rows: number): Promise<HostTensor> {
  const start = zerosOf(tensor.dtype, tensor.shape.with(axis, rows));
  const length = elementCount(start.shape.slice(axis));
  const stride = elementCount(tensor.shape.slice(axis));
  const bands = Array.from({ length: elementCount(tensor.shape.slice(0, axis)) }, (_, band) => {
    const into = start.data.subarray(band * length, (band + 1) * length);
    return tensor.read({ offset: band * stride, length, into });
  });
  await Promise.all(bands);
  return start;
}
