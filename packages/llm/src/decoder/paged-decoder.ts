// A decoder whose sequences share one cache of pages.

import type { Tensor } from '@tensorport/core';
import { byteLengthOf, elementCount, invalidArgument } from '@tensorport/core/backend';
import { pageShapeOf } from './blueprints.js';
import { type Budget, budgetOf } from './budget.js';
import { checkChunk } from './chunk.js';
import type { Chunk, Decoder, DecoderOptions, Sequence } from './decoder.js';
import { DeviceCache, type Stretch } from './device-cache.js';
import type { Network } from './network.js';
import { PagePool } from './page-pool.js';
import { PagedSequence } from './paged-sequence.js';

/** So many logits are copied in less time than another thread takes to wake. */
const MOST_LOGITS_READ_AT_ONCE = 2 ** 20;

const TOKENS_PER_REPLAY = 512;

/** Resolves once the weights are on the device. */
export async function openPagedDecoder(
  network: Network,
  options: DecoderOptions,
): Promise<Decoder> {
  const pageBytes = byteLengthOf(network.cacheDType, elementCount(pageShapeOf(network)));
  const budget = budgetOf({ contextLength: network.contextLength, pageBytes }, options);
  const cache = await DeviceCache.open(network, budget, options.client, options.signal);
  return new PagedDecoder(network.vocabularySize, budget, cache);
}

class PagedDecoder implements Decoder {
  readonly vocabularySize: number;
  readonly contextLength: number;
  readonly cacheBytes: number;
  readonly #pageBytes: number;
  readonly #cache: DeviceCache;
  readonly #pool: PagePool;
  readonly #live = new Set<PagedSequence>();
  /** Set while a failure would take the contents of the cache with it, and so after one that did. */
  #isLost = false;
  #logits = new Float32Array(0);

  constructor(vocabularySize: number, budget: Budget, cache: DeviceCache) {
    this.vocabularySize = vocabularySize;
    this.contextLength = budget.contextLength;
    this.cacheBytes = budget.pageCount * budget.pageBytes;
    this.#pageBytes = budget.pageBytes;
    this.#cache = cache;
    this.#pool = new PagePool(budget.pageCount);
  }

  get usedCacheBytes(): number {
    return this.#pool.usedCount * this.#pageBytes;
  }

  open(tokens: readonly number[]): Sequence {
    return new PagedSequence(this.#pool, tokens, this.#live);
  }

  async step(chunks: readonly Chunk[]): Promise<Float32Array[]> {
    if (chunks.length === 0) return [];
    const sequences = chunks.map((chunk) => this.#checked(chunk));
    const stretches = sequences.map((sequence, at): Stretch => {
      const { tokens, wanted } = chunks[at] as Chunk;
      const start = sequence.length;
      return { tokens, start, places: sequence.placesFor(start + tokens.length), wanted };
    });
    using logits = await this.#run(stretches);
    const rows = await this.#read(logits, chunks);
    for (const [at, { tokens }] of chunks.entries()) sequences[at]?.append(tokens);
    return rows;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#cache[Symbol.asyncDispose]();
  }

  #checked(chunk: Chunk): PagedSequence {
    const { sequence } = chunk;
    if (!(sequence instanceof PagedSequence && this.#live.has(sequence))) {
      throw invalidArgument("a chunk's sequence", 'one that is open in this decoder', sequence);
    }
    checkChunk(chunk, Math.min(sequence.room, this.contextLength), this.vocabularySize);
    return sequence;
  }

  async #run(stretches: readonly Stretch[]): Promise<Tensor<'float32'>> {
    await this.#cache.extendTo(this.#pool.extent);
    const { sources, targets } = this.#pool.takeCopies();
    const wasLost = this.#isLost;
    this.#isLost = true;
    if (wasLost) await this.#replay();
    else if (targets.length > 0) await this.#cache.copy(sources, targets);
    const logits = await this.#cache.step(stretches);
    this.#isLost = false;
    return logits;
  }

  /** Computes again what the live sequences had in the cache. */
  async #replay(): Promise<void> {
    this.#pool.evictAll();
    for (const sequence of this.#live) {
      const all = sequence.tokens;
      for (let start = 0; start < all.length; start += TOKENS_PER_REPLAY) {
        const tokens = all.slice(start, start + TOKENS_PER_REPLAY);
        const places = sequence.placesFor(start + tokens.length);
        (await this.#cache.step([{ tokens, start, places, wanted: 0 }])).dispose();
      }
    }
  }

  async #read(logits: Tensor<'float32'>, chunks: readonly Chunk[]): Promise<Float32Array[]> {
    const length = chunks.reduce((sum, { wanted }) => sum + wanted, 0) * this.vocabularySize;
    let all: Float32Array;
    if (length > MOST_LOGITS_READ_AT_ONCE) all = await logits.read();
    else {
      if (this.#logits.length < length) this.#logits = new Float32Array(length);
      all = logits.readSync({ into: this.#logits.subarray(0, length), length });
    }
    let end = 0;
    return chunks.map(({ wanted }) => {
      const start = end;
      end += wanted * this.vocabularySize;
      return all.subarray(start, end);
    });
  }
}
