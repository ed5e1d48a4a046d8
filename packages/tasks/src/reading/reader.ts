// Takes texts through the tokenizer and the encoder, a few slices of them at a time.

import { type AbortOptions, type Client, TensorportError } from '@tensorport/core';
import { Activity, isTurnOver, paced, type Steps } from '@tensorport/core/backend';
import {
  charactersIn,
  type Passage,
  type PassageTokenizer,
  type Tokenized,
} from '@tensorport/llm/tools';
import type { Reading, TextModel } from '../api.js';
import type { Encoder } from '../encoder/encoder.js';

export const MAX_TEXTS: number = 2 ** 20;

/** One slice is tokenized while the others run. */
const SLICES_AT_ONCE = 3;
/** A slice ends at the first of these, so that a large call holds little memory and other calls get their turn. */
const SLICE = { texts: 1024, tokens: 2 ** 15, characters: 2 ** 20 };
const CHARACTERS_PER_TOKEN = 4;

export type Input = Passage | Tokenized;

export interface Job<T> {
  /** What the caller gave, and what checks one of them and makes it an input. */
  readonly given: readonly unknown[];
  inputOf(given: unknown, index: number): Input;
  /** From the model's row to a result. */
  finish(row: Float32Array): T;
  /** Longer work on a row, which comes first. */
  prepare?(row: Float32Array): Steps<Float32Array>;
  readonly unpooled?: number;
  readonly signal: AbortSignal | undefined;
}

export interface Parts {
  readonly client: Client;
  readonly tokenizer: PassageTokenizer;
  readonly encoder: Encoder;
  readonly maxLength: number;
}

interface Slice {
  readonly start: number;
  readonly inputs: Input[];
}

/** It takes over its parts but the client. */
export class Reader {
  readonly parts: Parts;
  readonly #activity: Activity;

  /** `name` is what errors call the model. */
  constructor(parts: Parts, name: string) {
    this.parts = parts;
    this.#activity = new Activity(name);
  }

  /** The members that all tasks have. */
  get model(): TextModel {
    const { client, maxLength, tokenizer, encoder } = this.parts;
    const dispose = (): Promise<void> =>
      this.#activity.close(async () => {
        await Promise.all([tokenizer[Symbol.asyncDispose](), encoder[Symbol.asyncDispose]()]);
      });
    return { client, maxLength, dispose, [Symbol.asyncDispose]: dispose };
  }

  perform<T>(
    options: AbortOptions | undefined,
    work: (signal: AbortSignal | undefined) => Promise<T>,
  ): Promise<T> {
    return this.#activity.perform(options, work);
  }

  async read<T>(job: Job<T>): Promise<T[] & Reading> {
    const { length } = job.given;
    const waiting = (await paced(this.#slicesOf(job), job.signal)).reverse();
    const [results, truncated] = [new Array<T>(length), new Array<boolean>(length)];
    let tokenCount = 0;
    const failures: unknown[] = [];
    const lane = async (): Promise<void> => {
      for (let slice = waiting.pop(); slice && failures.length === 0; slice = waiting.pop()) {
        const texts = await this.#tokenize(slice.inputs, job.signal);
        for (const [index, text] of texts.entries()) {
          truncated[slice.start + index] = text.truncated;
          tokenCount += text.tokens.length;
        }
        await paced(finishing(await this.#run(texts, job), job, results, slice.start), job.signal);
      }
    };
    const lanes = Array.from({ length: Math.min(SLICES_AT_ONCE, waiting.length) }, lane);
    await Promise.all(lanes.map((each) => each.catch((error: unknown) => failures.push(error))));
    if (failures.length > 0) throw failures[0];
    return withReading(results, { truncated, tokenCount });
  }

  *#slicesOf({ given, inputOf }: Job<unknown>): Steps<Slice[]> {
    const slices: Slice[] = [];
    let [inputs, tokens, characters] = [[] as Input[], 0, 0];
    for (let index = 0; index < given.length; index++) {
      if (
        inputs.length >= SLICE.texts ||
        tokens >= SLICE.tokens ||
        characters >= SLICE.characters
      ) {
        [inputs, tokens, characters] = [[], 0, 0];
        yield;
      }
      if (inputs.length === 0) slices.push({ start: index, inputs });
      const input = inputOf(given[index], index);
      const own = isTokenized(input)
        ? CHARACTERS_PER_TOKEN * input.tokens.length
        : charactersIn([input]);
      inputs.push(input);
      tokens += Math.min(own / CHARACTERS_PER_TOKEN, this.parts.maxLength);
      characters += own;
    }
    return slices;
  }

  async #tokenize(inputs: readonly Input[], signal: AbortSignal | undefined): Promise<Tokenized[]> {
    const { tokenizer, maxLength } = this.parts;
    const passages = inputs.filter((input): input is Passage => !isTokenized(input));
    const specials = tokenizer.facts.pairSpecials;
    if (specials >= maxLength && passages.some((passage) => typeof passage !== 'string')) {
      const detail = `a maxLength of ${maxLength} leaves no room for a pair beside its ${specials} special tokens.`;
      throw new TensorportError('INVALID_ARGUMENT', detail, {
        fix: 'Load the model with a larger one.',
      });
    }
    const found = passages.length > 0 ? await tokenizer.encode(passages, maxLength, signal) : [];
    let next = 0;
    return inputs.map((input) => (isTokenized(input) ? input : (found[next++] as Tokenized)));
  }

  /** An empty text has no token if the model has no special ones. Its row is zeros. */
  async #run(
    texts: readonly Tokenized[],
    { unpooled, signal }: Job<unknown>,
  ): Promise<Float32Array[]> {
    const { encoder } = this.parts;
    const encoded = texts
      .filter(({ tokens }) => tokens.length > 0)
      .map(({ tokens, types }) => ({ tokens, types, unpooled }));
    const rows = encoded.length > 0 ? await encoder.run(encoded, signal) : [];
    let next = 0;
    return texts.map(({ tokens }) =>
      tokens.length > 0 ? (rows[next++] as Float32Array) : new Float32Array(encoder.width),
    );
  }
}

function* finishing<T>(
  rows: readonly Float32Array[],
  job: Job<T>,
  results: T[],
  start: number,
): Steps {
  for (const [index, row] of rows.entries()) {
    results[start + index] = job.finish(job.prepare ? yield* job.prepare(row) : row);
    if (isTurnOver()) yield;
  }
}

function isTokenized(input: Input): input is Tokenized {
  return typeof input === 'object' && 'tokens' in input;
}

export function withReading<T>(results: T[], { truncated, tokenCount }: Reading): T[] & Reading {
  const members = { truncated: { value: truncated }, tokenCount: { value: tokenCount } };
  return Object.defineProperties(results, members) as T[] & Reading;
}
