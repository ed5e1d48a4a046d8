import type { AbortOptions, Client } from '@tensorport/core';

/**
 * Options of loading a generator.
 * @public
 */
export interface LoadGeneratorOptions extends AbortOptions {
  /** Where the model runs. Default: one client from `createClient()`, which all such models share. */
  readonly client?: Client;
  /** The most tokens of a prompt and its reply. Default: the model's own, if the cache holds so many. */
  readonly contextLength?: number;
  /** The budget of the cache that all replies share. Default: what one full context takes, up to 2 GiB. */
  readonly cacheBytes?: number;
  /** A Jinja template in the place of the model's own. */
  readonly chatTemplate?: string;
  /** The most replies that may be unfinished at once. One more is `LIMIT_EXCEEDED`. Default: 1,024. */
  readonly queueLimit?: number;
}

/**
 * A JSON Schema.
 * @public
 */
export type JsonSchema = Readonly<Record<string, unknown>> | boolean;

/**
 * A function that the model may ask for.
 * @public
 */
export interface Tool {
  readonly name: string;
  readonly description?: string;
  /** The schema of the object of its arguments. */
  readonly parameters?: JsonSchema;
}

/**
 * A model's request to call a {@link Tool}.
 * @public
 */
export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: Readonly<Record<string, unknown>>;
}

/**
 * One turn of a conversation.
 * @public
 */
export interface Message {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly content: string;
  /** What an assistant's turn asked for. */
  readonly toolCalls?: readonly ToolCall[];
  /** The call that a tool's turn answers. */
  readonly toolCallId?: string;
}

/**
 * A conversation, which goes through the chat template, or else text or tokens to continue as they are.
 * @public
 */
export type Prompt = readonly Message[] | string | readonly number[];

/**
 * How each token is chosen. Penalties apply first, then `topK`, `topP` and `minP`, and the temperature last.
 * A reply that sets none of those four has a temperature of 0.8 and a `topK` of 40.
 * @public
 */
export interface SamplingOptions {
  /** 0 takes the likeliest token. Default: 1. */
  readonly temperature?: number;
  /** Keeps so many of the likeliest tokens, or all if it is 0. Default: 0. */
  readonly topK?: number;
  /** Keeps the fewest tokens whose probabilities come to this. Default: 1. */
  readonly topP?: number;
  /** Keeps the tokens that are at least this share as likely as the likeliest. Default: 0. */
  readonly minP?: number;
  /** Divides a positive logit, or multiplies a negative one, of each token in the prompt or the reply. Default: 1. */
  readonly repetitionPenalty?: number;
  /** Is taken from the logit of each token that the reply has. Default: 0. */
  readonly presencePenalty?: number;
  /** Is taken from a token's logit once for each time that the reply has it. Default: 0. */
  readonly frequencyPenalty?: number;
  /** Is added to the logits of these tokens. `-Infinity` rules one out. */
  readonly logitBias?: Readonly<Record<number, number>>;
  /** An integer that makes a reply repeat. Default: a random one. */
  readonly seed?: number;
}

/**
 * What a reply must look like. It may have a `grammar`, a `jsonSchema` or `tools`.
 * @public
 */
export interface FormOptions {
  /** A grammar in GBNF, which starts from the rule `root`. */
  readonly grammar?: string;
  /** The reply is JSON that conforms to this, unless `finishReason` is `length`. */
  readonly jsonSchema?: JsonSchema;
  readonly tools?: readonly Tool[];
  /** Whether the model may call a tool, may not, must, or must call this one. Default: `auto`. */
  readonly toolChoice?: 'auto' | 'none' | 'required' | { readonly name: string };
}

/**
 * Options of one reply.
 * @public
 */
export interface GenerateOptions extends SamplingOptions, FormOptions, AbortOptions {
  /** Default: all that the context has room for. */
  readonly maxTokens?: number;
  /** The reply ends before the first of these that it would hold. They do not apply with a `jsonSchema`. */
  readonly stop?: string | readonly string[];
  /** Gives each piece its token's log-probability, and so many of the likeliest tokens with theirs, up to 100. */
  readonly logProbabilities?: number;
  /** More variables for the chat template, such as `enable_thinking`. */
  readonly templateValues?: Readonly<Record<string, unknown>>;
}

/**
 * A token, and the natural logarithm of its probability before any sampling option.
 * @public
 */
export interface Candidate {
  readonly token: number;
  readonly logProbability: number;
}

/**
 * One token of a reply.
 * @public
 */
export interface Piece {
  readonly token: number;
  /** It is empty while a character is not whole, or while it may start a stop string or a tool call. */
  readonly text: string;
  /** With the option `logProbabilities`. */
  readonly logProbability?: number;
  /** With that option: the likeliest tokens in this place, from the first. */
  readonly likeliest?: readonly Candidate[];
}

/**
 * `length` says that `maxTokens` or the context cut the reply.
 * @public
 */
export type FinishReason = 'stop' | 'length' | 'tool-calls';

/**
 * The tokens that a reply took.
 * @public
 */
export interface Usage {
  readonly promptTokens: number;
  /** Those of the prompt that were in the cache already. */
  readonly cachedTokens: number;
  readonly completionTokens: number;
}

/**
 * A whole reply.
 * @public
 */
export interface ReplyResult {
  /** The texts of its pieces. */
  readonly text: string;
  /** The tokens of its pieces. One that ended the turn is the last, and adds no text of its own. */
  readonly tokens: readonly number[];
  readonly toolCalls: readonly ToolCall[];
  readonly finishReason: FinishReason;
  readonly usage: Usage;
}

/**
 * A reply that is under way, whether or not it is iterated. Leaving the iteration ends it.
 * @public
 */
export interface Reply extends AsyncIterable<Piece> {
  /** After an iteration that was left early, it has the tokens up to there, and `length` as its reason. */
  readonly result: Promise<ReplyResult>;
}

/**
 * What a generator is doing and holds.
 * @public
 */
export interface GeneratorStats {
  /** The replies that take part in steps, and those that wait for room. */
  readonly running: number;
  readonly waiting: number;
  /** The cache's budget. */
  readonly cacheBytes: number;
  /** What unfinished replies hold of it. The rest is free, or keeps earlier prompts until it is needed. */
  readonly usedCacheBytes: number;
}

/**
 * A language model with its tokenizer and its cache.
 * @public
 */
export interface TextGenerator extends AsyncDisposable {
  readonly client: Client;
  readonly contextLength: number;
  readonly vocabularySize: number;
  /** Starts a reply. Whatever is wrong rejects its `result` and its iteration. */
  generate(prompt: Prompt, options?: GenerateOptions): Reply;
  /** The tokens that `generate` would start from. */
  tokenize(prompt: Prompt, options?: AbortOptions): Promise<number[]>;
  /** The text of tokens, with nothing for special ones. */
  detokenize(tokens: readonly number[]): string;
  /** For each token of a prompt, the logits of the one after it. */
  logits(prompt: Prompt, options?: AbortOptions): AsyncIterable<Float32Array>;
  stats(): GeneratorStats;
  /** Refuses new replies, finishes those that it accepted, then frees the weights and the cache. */
  dispose(): Promise<void>;
}
