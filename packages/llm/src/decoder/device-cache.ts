// The cache as a tensor, and the runs that write to it.

import type { Client, Device, HostTensor, Tensor } from '@tensorport/core';
import { allocateBytes, arrayOver, zerosOn } from '@tensorport/core/backend';
import type { Model } from '@tensorport/graph';
import { buildModel } from '@tensorport/graph/trace';
import { copyBlueprint, pageShapeOf, stepBlueprint } from './blueprints.js';
import type { Budget } from './budget.js';
import type { Network } from './network.js';

/** Each size costs a compile, so the first is one that most chats stay in for a while. */
const LEAST_COMPILED_PAGES = 8;

/** Some tokens of one sequence, from the position `start` on. */
export interface Stretch {
  readonly tokens: readonly number[];
  readonly start: number;
  /** The sequence's pages, up to that of the last token. */
  readonly places: readonly number[];
  readonly wanted: number;
}

/**
 * Steps write in place, so there the whole budget is mapped at once, and is resident only where it has been
 * written. A compiled program copies the cache in each run, so there it doubles as it fills.
 */
export class DeviceCache implements AsyncDisposable {
  readonly #network: Network;
  readonly #budget: Budget;
  readonly #stepping: Model;
  readonly #copying: Model;
  readonly #isCompiled: boolean;
  /** Absent after a run that failed, which took it. */
  #tensor: Tensor | undefined;

  static async open(
    network: Network,
    budget: Budget,
    client: Client,
    signal: AbortSignal | undefined,
  ): Promise<DeviceCache> {
    const stepping = await buildModel(stepBlueprint(network, budget.contextLength), client);
    const copying = await buildModel(copyBlueprint(network), client);
    const cache = new DeviceCache(network, budget, stepping, copying);
    try {
      await cache.#warmUp(signal);
      return cache;
    } catch (error) {
      await cache[Symbol.asyncDispose]();
      throw error;
    }
  }

  private constructor(network: Network, budget: Budget, stepping: Model, copying: Model) {
    this.#network = network;
    this.#budget = budget;
    this.#stepping = stepping;
    this.#copying = copying;
    this.#isCompiled = !stepping.client.formats.includes('steps');
  }

  /** Makes room for so many pages. Those that a failed run lost come back with any contents. */
  async extendTo(pageCount: number): Promise<void> {
    const old = this.#tensor;
    if (old && pageCount <= (old.shape[0] as number)) return;
    const { client } = this.#stepping;
    const dtype = this.#network.cacheDType;
    const count = Math.min(
      this.#isCompiled ? roundedUp(pageCount) : Infinity,
      this.#budget.pageCount,
    );
    const shape = [count, ...pageShapeOf(this.#network)];
    const { pageBytes } = this.#budget;
    if (old) {
      const bytes = allocateBytes(count * pageBytes);
      await old.read({
        into: arrayOver(dtype, bytes.subarray(0, (old.shape[0] as number) * pageBytes)),
      });
      this.#tensor = await client.tensor({
        dtype,
        shape,
        data: arrayOver(dtype, bytes),
      } as HostTensor);
      old.dispose();
    } else {
      this.#tensor = await zerosOn(client.devices[0] as Device, { dtype, shape });
    }
  }

  async copy(sources: readonly number[], targets: readonly number[]): Promise<void> {
    await this.#run(this.#copying, { sources: integers(sources), targets: integers(targets) });
  }

  /** Gives logits whose first rows are those that are wanted. */
  async step(stretches: readonly Stretch[]): Promise<Tensor<'float32'>> {
    const count = stretches.reduce((sum, { tokens }) => sum + tokens.length, 0);
    const data = new Int32Array(3 * count);
    const [pages, rows]: [number[], number[]] = [[], []];
    let at = 0;
    for (const { tokens, start, places, wanted } of stretches) {
      data.set(tokens, at);
      for (let own = 0; own < tokens.length; own++) data[count + at + own] = start + own;
      data.fill(pages.length, 2 * count + at, 2 * count + at + tokens.length);
      at += tokens.length;
      for (const place of places) pages.push(place);
      for (let row = at - wanted; row < at; row++) rows.push(row);
    }
    const { logits } = await this.#run(this.#stepping, {
      tokens: { dtype: 'int32', shape: [3, count], data },
      pages: integers(pages, this.#isCompiled ? roundedUp(pages.length) : 0),
      wanted: integers(rows, this.#isCompiled ? 1 : 0),
    });
    return logits as Tensor<'float32'>;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#tensor?.dispose();
    await Promise.all([this.#stepping.dispose(), this.#copying.dispose()]);
  }

  async #warmUp(signal: AbortSignal | undefined): Promise<void> {
    await this.extendTo(1);
    const cache = (this.#tensor as Tensor).shape;
    const shapes = { cache, tokens: [3, 1], pages: [LEAST_COMPILED_PAGES], wanted: [1] };
    await this.#stepping.warmUp([shapes], { signal });
  }

  async #run(model: Model, feeds: Record<string, HostTensor>): Promise<Record<string, Tensor>> {
    const cache = this.#tensor as Tensor;
    this.#tensor = undefined;
    const outputs = await model.run({ cache, ...feeds }, { donate: [cache] });
    this.#tensor = outputs.nextCache;
    return outputs;
  }
}

function roundedUp(pageCount: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(pageCount, LEAST_COMPILED_PAGES)));
}

/** Zeros follow, up to `leastLength`. */
function integers(list: readonly number[], leastLength = 0): HostTensor {
  const data = new Int32Array(Math.max(list.length, leastLength));
  data.set(list);
  return { dtype: 'int32', shape: [data.length], data };
}
