import { type AbortOptions, type Client, TensorportError } from '@tensorport/core';
import { Activity } from '@tensorport/core/backend';
import { invalid } from '@tensorport/graph';
import type {
  GenerateOptions,
  GeneratorStats,
  Message,
  Prompt,
  Reply,
  ReplyResult,
  TextGenerator,
} from './api.js';
import { Arguments } from './arguments.js';
import type { Decoder } from './decoder/decoder.js';
import { Forms } from './form/forms.js';
import { type Outlet, streamPieces } from './reply/piece-stream.js';
import { Scheduler } from './reply/scheduler.js';
import { Shortlist } from './reply/shortlist.js';
import { Writing } from './reply/writing.js';
import { PieceDecoder } from './text/pieces.js';
import type { Conversation, Tokenizer } from './text/tokenizer.js';

const DEFAULT_QUEUE_LIMIT = 1024;
/** `logits` works out about so many at a time. */
const LOGITS_AT_ONCE = 1 << 21;

export interface Parts {
  readonly client: Client;
  readonly decoder: Decoder;
  readonly tokenizer: Tokenizer;
  readonly queueLimit?: number | undefined;
}

/** Checks each call, and hands it from the tokenizer to the scheduler. It takes over its parts but the client. */
export class LoadedGenerator implements TextGenerator {
  readonly client: Client;
  readonly contextLength: number;
  readonly vocabularySize: number;
  readonly #decoder: Decoder;
  readonly #tokenizer: Tokenizer;
  readonly #forms: Forms;
  readonly #scheduler: Scheduler;
  readonly #arguments: Arguments;
  readonly #shortlist: Shortlist;
  readonly #activity = new Activity('generator');
  readonly #queueLimit: number;
  #unfinished = 0;

  constructor({ client, decoder, tokenizer, queueLimit = DEFAULT_QUEUE_LIMIT }: Parts) {
    this.client = client;
    this.contextLength = decoder.contextLength;
    this.vocabularySize = decoder.vocabularySize;
    this.#decoder = decoder;
    this.#tokenizer = tokenizer;
    this.#forms = new Forms(tokenizer, decoder.vocabularySize);
    this.#scheduler = new Scheduler(decoder);
    this.#arguments = new Arguments(decoder.vocabularySize);
    this.#shortlist = new Shortlist(decoder.vocabularySize);
    this.#queueLimit = queueLimit;
  }

  generate(prompt: Prompt, options?: GenerateOptions): Reply {
    return streamPieces((outlet) =>
      this.#activity.perform(options, async () => {
        this.#checkQueue();
        const checked = [this.#arguments.prompt(prompt), this.#arguments.options(options)] as const;
        this.#unfinished++;
        try {
          return await this.#write(...checked, outlet);
        } finally {
          this.#unfinished--;
        }
      }),
    );
  }

  tokenize(prompt: Prompt, options?: AbortOptions): Promise<number[]> {
    return this.#activity.perform(options, async (signal) => {
      const checked = this.#arguments.prompt(prompt);
      if (!isChat(checked)) return this.#encode(checked, signal);
      // Earlier calls of tools are spelled out there, for a template that knows none.
      const { conversation } = await this.#forms.open({}, { messages: checked }, signal);
      return this.#encode(conversation as Conversation, signal);
    });
  }

  detokenize(tokens: readonly number[]): string {
    const decoder = new PieceDecoder(this.#tokenizer.vocabulary, { startsText: true });
    const texts = this.#arguments.tokens(tokens, 'tokens').map((token) => decoder.next(token));
    return texts.join('') + decoder.end();
  }

  /** Each group of rows finds those before it in the cache, so a reader that pauses holds nothing. */
  async *logits(prompt: Prompt, options?: AbortOptions): AsyncIterable<Float32Array> {
    const tokens = await this.tokenize(prompt, options);
    this.#checkPrompt(tokens, this.contextLength);
    const groupLength = Math.ceil(LOGITS_AT_ONCE / this.vocabularySize);
    for (let start = 0; start < tokens.length; start += groupLength) {
      const known = tokens.slice(0, start + groupLength);
      yield* await this.#activity.perform(options, () =>
        this.#lastRows(known, known.length - start),
      );
    }
  }

  stats(): GeneratorStats {
    const { cacheBytes, usedCacheBytes } = this.#decoder;
    const { runningCount: running } = this.#scheduler;
    return {
      running,
      waiting: Math.max(this.#unfinished - running, 0),
      cacheBytes,
      usedCacheBytes,
    };
  }

  dispose(): Promise<void> {
    return this.#activity.close(async () => {
      const parts = [this.#forms, this.#tokenizer, this.#decoder];
      await Promise.all(parts.map((part) => part[Symbol.asyncDispose]()));
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  async #write(given: Prompt, options: GenerateOptions, outlet: Outlet): Promise<ReplyResult> {
    const { signal, templateValues: values, maxTokens = this.contextLength } = options;
    const chat = isChat(given) ? { messages: given, values } : undefined;
    const opened = await this.#forms.open(options, chat, signal);
    using form = opened.form;
    const source = opened.conversation ?? (given as string | number[]);
    const prompt = await this.#encode(source, signal, this.contextLength);
    this.#checkPrompt(prompt, this.contextLength - 1);
    const writing = new Writing({
      prompt,
      isChat: chat !== undefined,
      longest: Math.min(prompt.length + maxTokens, this.contextLength),
      options,
      form,
      vocabulary: this.#tokenizer.vocabulary,
      shortlist: this.#shortlist,
      outlet,
    });
    await this.#scheduler.run(writing);
    return writing.result;
  }

  async #encode(
    source: Conversation | string | readonly number[],
    signal: AbortSignal | undefined,
    limit?: number,
  ): Promise<number[]> {
    if (typeof source === 'string') return this.#tokenizer.encode(source, signal, limit);
    return 'messages' in source ? this.#tokenizer.encodeChat(source, signal, limit) : [...source];
  }

  async #lastRows(tokens: readonly number[], count: number): Promise<Float32Array[]> {
    const size = this.vocabularySize;
    const rows: Float32Array[] = [];
    await this.#scheduler.run({
      tokens,
      get wanted(): number {
        return count - rows.length;
      },
      take(logits: Float32Array): void {
        for (let at = 0; at < logits.length; at += size) rows.push(logits.slice(at, at + size));
      },
    });
    return rows;
  }

  #checkQueue(): void {
    if (this.#unfinished < this.#queueLimit) return;
    const detail = `the generator has ${this.#unfinished} unfinished replies.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, {
      fix: 'Start fewer at once, or raise queueLimit.',
    });
  }

  #checkPrompt(tokens: readonly number[], most: number): void {
    if (tokens.length === 0) throw invalid('the prompt has no tokens');
    if (tokens.length > most) {
      const room = `a context of ${this.contextLength} has room for ${most}`;
      const detail = `the prompt has ${tokens.length} tokens, but ${room}.`;
      const fix = 'Shorten it, or load the model with a larger contextLength or cacheBytes.';
      throw new TensorportError('LIMIT_EXCEEDED', detail, { fix });
    }
    const unknown = tokens.find((token) => token >= this.vocabularySize);
    if (unknown !== undefined) {
      throw invalid(`the tokenizer gave the token ${unknown}, which the model has no row for`);
    }
  }
}

function isChat(prompt: Prompt): prompt is readonly Message[] {
  return typeof prompt[0] === 'object';
}
