// A decoder over an exported graph, which it runs as it is.

import { type HostTensor, type Tensor, toFloat32 } from '@tensorport/core';
import { elementCount, formatType, invalidArgument } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import { PAGE_LENGTH } from '@tensorport/graph/ir';
import { loadModel, type Model } from '@tensorport/onnx';
import { type Budget, budgetOf } from '../decoder/budget.js';
import { checkChunk } from '../decoder/chunk.js';
import type { Chunk, Decoder, DecoderOptions, Sequence } from '../decoder/decoder.js';
import { settingsOf } from './files.js';
import { Past } from './past.js';
import { type OwnSequence, PastStore } from './past-store.js';
import { Ports } from './ports.js';

/** For a model whose settings give none, unless the caller does. */
const DEFAULT_CONTEXT_LENGTH = 2048;

/** A chunk's result, which its sequence has yet to take. */
interface Progress {
  readonly past: Past;
  readonly logits: Float32Array;
}

/** `path` is the ONNX file. Its config.json or genai_config.json is beside it, or one folder up. */
export async function openOnnxDecoder(path: string, options: DecoderOptions): Promise<Decoder> {
  const { client, signal } = options;
  const settings = await settingsOf(path);
  const model = await loadModel(path, { client, signal, allowSaved: false });
  try {
    const ports = new Ports(model, settings, path);
    const contextLength =
      settings?.contextLength ?? options.contextLength ?? DEFAULT_CONTEXT_LENGTH;
    const pageBytes = PAGE_LENGTH * Math.max(ports.tokenBytes, 2);
    const budget = budgetOf({ contextLength, pageBytes }, options);
    return new OnnxDecoder(model, ports, budget);
  } catch (error) {
    await model.dispose();
    throw error;
  }
}

class OnnxDecoder implements Decoder {
  readonly vocabularySize: number;
  readonly contextLength: number;
  readonly cacheBytes: number;
  readonly #model: Model;
  readonly #ports: Ports;
  readonly #store: PastStore;

  constructor(model: Model, ports: Ports, { contextLength, pageCount, pageBytes }: Budget) {
    this.vocabularySize = ports.vocabularySize;
    this.contextLength = contextLength;
    this.cacheBytes = pageCount * pageBytes + ports.stateBytes;
    this.#model = model;
    this.#ports = ports;
    this.#store = new PastStore(ports, this.cacheBytes);
  }

  get usedCacheBytes(): number {
    return this.#store.usedBytes;
  }

  open(tokens: readonly number[]): Sequence {
    return this.#store.open(tokens);
  }

  /** The chunks run at once, so that a client can step them together. If one fails, no sequence changes. */
  async step(chunks: readonly Chunk[]): Promise<Float32Array[]> {
    const sequences = chunks.map((chunk) => this.#checked(chunk));
    const outcomes = await Promise.allSettled(
      chunks.map((chunk, at) => this.#read(sequences[at] as OwnSequence, chunk)),
    );
    const done = outcomes.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
    const failure = outcomes.find((each) => each.status === 'rejected');
    if (failure) {
      for (const { past } of done) past[Symbol.dispose]();
      throw failure.reason;
    }
    for (const [at, { past }] of done.entries()) sequences[at]?.advanceTo(past);
    return done.map(({ logits }) => logits);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#model.dispose();
    this.#store[Symbol.dispose]();
  }

  #checked(chunk: Chunk): OwnSequence {
    const { sequence } = chunk;
    if (!this.#store.has(sequence)) {
      throw invalidArgument("a chunk's sequence", 'one that is open in this decoder', sequence);
    }
    checkChunk(chunk, Math.min(sequence.room, this.contextLength), this.vocabularySize);
    return sequence;
  }

  /** The tokens whose logits nobody wants go first, in a run that stops at the last layer's cache. */
  async #read(sequence: OwnSequence, { tokens, wanted }: Chunk): Promise<Progress> {
    const logits = new Float32Array(wanted * this.vocabularySize);
    const unwanted = tokens.length - wanted;
    let { past } = sequence;
    for (let from = 0, to = 0; from < tokens.length; from = to) {
      const [start, isWanted] = [sequence.length + from, from >= unwanted];
      to = isWanted ? tokens.length : unwanted;
      if (this.#ports.takesOneToken(start, isWanted)) to = from + 1;
      const rows = [from, to].map((at) => (at - unwanted) * this.vocabularySize);
      const into = isWanted ? logits.subarray(...rows) : undefined;
      using _earlier = from > 0 ? past : undefined;
      past = await this.#run(past, start, tokens.slice(from, to), into);
    }
    return { past, logits };
  }

  async #run(
    past: Past,
    start: number,
    tokens: readonly number[],
    logits: Float32Array | undefined,
  ): Promise<Past> {
    const { caches } = this.#ports;
    const stretch = { tokens, start, wanted: logits ? tokens.length : 0 };
    const feeds = Object.assign(await past.feedsAt(start), this.#ports.feedsFor(stretch));
    const presents = caches.map(({ output }) => output);
    const outputs = logits ? ['logits', ...presents] : presents;
    using results = await this.#model.run(feeds, { outputs });
    if (logits) await readLogits(results.logits as Tensor, logits);
    const tensors = presents.map((name) => (results[name] as Tensor).clone());
    return new Past(caches, past.tokens.slice(0, start).concat(tokens), tensors);
  }
}

async function readLogits(logits: Tensor, into: Float32Array): Promise<void> {
  const { dtype, shape } = logits;
  if (elementCount(shape) !== into.length) {
    throw badFile(`the model's logits must be ${into.length} floats, not ${formatType(logits)}`);
  }
  if (dtype === 'float32') await logits.read({ into });
  else into.set(toFloat32({ dtype, shape, data: await logits.read() } as HostTensor));
}
