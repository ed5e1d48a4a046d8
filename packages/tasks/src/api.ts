import type { AbortOptions, Client } from '@tensorport/core';

/**
 * Options of finding a model. It is a path or a `file:` URL, or else a name on the hub such as `owner/name`,
 * which may go on with `@revision` and `:file`.
 * @public
 */
export interface SourceOptions extends AbortOptions {
  /** A branch, a tag or a commit on the hub. Default: `main`. */
  readonly revision?: string;
  /** The model's file inside its repository or folder, such as `onnx/model_quantized.onnx`. */
  readonly file?: string;
}

/**
 * Options of loading a model that reads whole texts.
 * @public
 */
export interface LoadTaskOptions extends SourceOptions {
  /** Where the model runs. Default: one client from `createClient()`, which all such models share. */
  readonly client?: Client;
  /** Texts are cut to so many tokens. Default: the model's own setting. */
  readonly maxLength?: number;
}

/**
 * How the vectors of a text's tokens become one.
 * @public
 */
export type Pooling = 'mean' | 'cls' | 'last-token' | 'max' | 'weighted-mean' | 'mean-sqrt-length';

/**
 * Options of loading an embedder.
 * @public
 */
export interface LoadEmbedderOptions extends LoadTaskOptions {
  /** Default: the model's own, or else `mean`. */
  readonly pooling?: Pooling;
  /** Gives each vector a length of 1. Default: as the model says, and true if it has no settings. */
  readonly normalize?: boolean;
}

/**
 * Options of embedding.
 * @public
 */
export interface EmbedOptions extends AbortOptions {
  /** One of the model's own prompts, such as `query`. Default: its default one, if any. */
  readonly promptName?: string;
  /** Text to put before each text, in the place of such a prompt. */
  readonly prompt?: string;
  /** Keeps so many of each vector's first numbers, before it is normalized. */
  readonly dimensions?: number;
}

/**
 * What an array of results also says. These members are not enumerable.
 * @public
 */
export interface Reading {
  /** For each of the given texts, in their order: whether it was cut to `maxLength`. */
  readonly truncated: readonly boolean[];
  /** How many tokens the model read in all. */
  readonly tokenCount: number;
}

/**
 * What every model that reads whole texts has.
 * @public
 */
export interface TextModel extends AsyncDisposable {
  readonly client: Client;
  readonly maxLength: number;
  /** Refuses new work, finishes what it accepted, then frees the weights. */
  dispose(): Promise<void>;
}

/**
 * Turns texts into vectors.
 * @public
 */
export interface Embedder extends TextModel {
  readonly dimensions: number;
  /** The model's own prompts, by name. */
  readonly prompts: Readonly<Record<string, string>>;
  /** A text may also be its tokens, special ones included. */
  embed(
    texts: readonly (string | readonly number[])[],
    options?: EmbedOptions,
  ): Promise<Float32Array[] & Reading>;
}

/**
 * A passage, by its place among the given ones.
 * @public
 */
export interface Ranked {
  readonly index: number;
  readonly score: number;
}

/**
 * Scores passages as answers to a query.
 * @public
 */
export interface Reranker extends TextModel {
  /** The best comes first. */
  rerank(
    query: string,
    passages: readonly string[],
    options?: AbortOptions,
  ): Promise<Ranked[] & Reading>;
}

/**
 * A label, and the model's score for it.
 * @public
 */
export interface Labelled {
  readonly label: string;
  readonly score: number;
}

/**
 * Gives texts, or pairs of them, the model's labels.
 * @public
 */
export interface Classifier extends TextModel {
  readonly labels: readonly string[];
  /** For each text, all labels with the likeliest first. */
  classify(
    texts: readonly (string | readonly [string, string])[],
    options?: AbortOptions,
  ): Promise<Labelled[][] & Reading>;
}

/**
 * What a model is for. `tensors` is an ONNX model that is for none of the others.
 * @public
 */
export type Task = 'embed' | 'rerank' | 'classify' | 'generate' | 'tensors';

/**
 * A model whose files are all on this machine.
 * @public
 */
export interface FoundModel {
  readonly task: Task;
  /** What its task's loader takes. */
  readonly path: string;
  /** Its ONNX file, if it runs from one. */
  readonly onnx: string | undefined;
}
