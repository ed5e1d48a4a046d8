import { type Client, hostTensor } from '@tensorport/core';
import type { Frame } from './frame.js';

/**
 * The value that random operators draw from: the number of the run, and the model's seed. No name in
 * a file decodes to a lone surrogate.
 */
export const RANDOM_KEY = { name: '\ud800key', dtype: 'int64', shape: [2] } as const;

/** The global loads its module at first use, where an import would slow every start. */
function randomSeed(): bigint {
  return crypto.getRandomValues(new BigInt64Array(1))[0] as bigint;
}

/** Gives each run of a model another key. */
export class RandomKeys {
  readonly #client: Client;
  readonly #seed: bigint;
  #runs = 0n;

  constructor(client: Client, seed: number | undefined) {
    this.#client = client;
    this.#seed = seed === undefined ? randomSeed() : BigInt(seed);
  }

  /** Runs are numbered in the order of these calls, however they overlap afterwards. */
  async deal(frame: Frame): Promise<void> {
    const key = hostTensor(RANDOM_KEY.dtype, RANDOM_KEY.shape, [this.#runs++, this.#seed]);
    frame.hold(RANDOM_KEY.name, await this.#client.tensor(key));
  }
}
