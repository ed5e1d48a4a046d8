import type { AbortOptions, Client } from '@tensorport/core';
import type { TextGenerator } from '@tensorport/llm';
import type { Model } from '@tensorport/onnx';
import type { Classifier, Embedder, Reranker, Task } from '@tensorport/tasks';

/**
 * What each task's loader gives.
 * @public
 */
export interface TaskModels {
  readonly embed: Embedder;
  readonly rerank: Reranker;
  readonly classify: Classifier;
  readonly generate: TextGenerator;
  readonly tensors: Model;
}

/**
 * A loaded model, and what requests call it.
 * @public
 */
export type ServedModel<T extends Task = Task> = {
  readonly [K in T]: {
    readonly name: string;
    /** Another name that it answers to, unless a second model has that one too. */
    readonly alias?: string | undefined;
    readonly task: K;
    readonly model: TaskModels[K];
    /** Its file or folder, which is kept out of every response. */
    readonly path?: string | undefined;
    /** Its ONNX file, which the Open Inference Protocol runs. */
    readonly onnx?: string | undefined;
  };
}[T];

/**
 * What a server refuses.
 * @public
 */
export interface Limits {
  /** The most bytes of a body. Default: 4 MiB. */
  readonly bodyLimit: number;
  /** The most bytes of a body of the Open Inference Protocol. Default: 64 MiB. */
  readonly tensorBodyLimit: number;
  /** The most texts or documents of one request. Default: 2,048. */
  readonly inputLimit: number;
  /** The most unfinished requests of one model, where each reply of a request counts. Default: 512. */
  readonly queueLimit: number;
  /** The most tokens of a reply. Default: all that the context has room for. */
  readonly maxTokens: number;
  /** The seconds that a request may take to arrive, and that a response may go unread. Default: 30. */
  readonly requestTimeout: number;
}

/**
 * Options of a server.
 * @public
 */
export interface ServerOptions extends Partial<Limits> {
  /** Default: `127.0.0.1`. One that is not loopback needs `apiKey` or `allowNoKey`. */
  readonly host?: string;
  /** 0 takes a free one. Default: 8000. */
  readonly port?: number;
  /** What requests must send as `Authorization: Bearer KEY`, but for those of health. */
  readonly apiKey?: string;
  /** Lets anyone who reaches `host` use the models. */
  readonly allowNoKey?: boolean;
  /** More names that a request's `Host` may have, or `*`. With `apiKey` and none of these, any name passes. */
  readonly allowedHosts?: readonly string[];
  /** The origins of the web pages that may call, such as `https://app.example`, or `*`. Default: none. */
  readonly allowedOrigins?: readonly string[];
  /** For so many seconds after `close`, it is not ready but still takes requests. Default: 0. */
  readonly shutdownDelay?: number;
  /** Is given the cause of each status 500, which the client is not told. */
  readonly onError?: (error: unknown) => void;
}

/**
 * Options of loading models and serving them. The signal stops only the loading.
 * @public
 */
export interface ServeOptions extends ServerOptions, AbortOptions {
  /** Where the models run. Default: one client from `createClient()`. */
  readonly client?: Client;
  /** The most tokens of a generator's prompt and reply. Default: the model's own. */
  readonly contextLength?: number;
  /** The budget of each generator's cache. */
  readonly cacheBytes?: number;
}

/**
 * A server that is listening.
 * @public
 */
export interface Server extends AsyncDisposable {
  /** Such as `http://127.0.0.1:8000`. */
  readonly url: string;
  readonly models: readonly ServedModel[];
  /** Turns readiness off, stops listening, and finishes the requests that it accepted. */
  close(): Promise<void>;
}
