/**
 * Embeddings for LangChain's vector stores and retrievers.
 * @packageDocumentation
 */

import type { Embedder, EmbedOptions, LoadEmbedderOptions } from '../api.js';
import { loadEmbedder } from '../embedder.js';
import { ModelOnDemand } from './model-on-demand.js';
import { toNumberArrays } from './number-arrays.js';

/** The names that sentence-transformers looks for among a model's prompts. */
const QUERY_PROMPTS = ['query'];
const DOCUMENT_PROMPTS = ['document', 'passage', 'corpus'];

/**
 * Options of {@link TensorportEmbeddings}. Those of loading apply to a model that is given by its name or path.
 * @public
 */
export interface EmbeddingsOptions extends LoadEmbedderOptions {
  /** Text to put before a query. Default: the model's prompt `query`, if it has one. */
  readonly queryPrompt?: string;
  /** Text to put before each document. Default: the model's prompt `document`, `passage` or `corpus`. */
  readonly documentPrompt?: string;
  /** Keeps so many of each vector's first numbers. */
  readonly dimensions?: number;
}

/**
 * LangChain's `EmbeddingsInterface`, on an embedder or on the one that a name or a path loads at first use.
 * @public
 */
export class TensorportEmbeddings implements AsyncDisposable {
  readonly #model: ModelOnDemand<Embedder>;
  readonly #forQueries: EmbedOptions;
  readonly #forDocuments: EmbedOptions;

  constructor(model: Embedder | string | URL, options: EmbeddingsOptions = {}) {
    const { queryPrompt, documentPrompt, dimensions, ...loading } = options;
    this.#model = new ModelOnDemand(model, (source) => loadEmbedder(source, loading));
    this.#forQueries = { prompt: queryPrompt, dimensions };
    this.#forDocuments = { prompt: documentPrompt, dimensions };
  }

  /** The vector of what is searched for. */
  async embedQuery(query: string): Promise<number[]> {
    const [vector] = await this.#embed([query], QUERY_PROMPTS, this.#forQueries);
    return vector as number[];
  }

  /** The vectors of what is searched in. */
  embedDocuments(documents: readonly string[]): Promise<number[][]> {
    return this.#embed(documents, DOCUMENT_PROMPTS, this.#forDocuments);
  }

  /** Finishes the calls under way, then frees the model if it loaded that itself. */
  dispose(): Promise<void> {
    return this.#model.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #embed(
    texts: readonly string[],
    promptNames: readonly string[],
    options: EmbedOptions,
  ): Promise<number[][]> {
    return this.#model.use(undefined, async (embedder) => {
      const own = promptNames.flatMap((name) => embedder.prompts[name] ?? []);
      const prompt = options.prompt ?? own.find((text) => text !== '') ?? own[0];
      return toNumberArrays(await embedder.embed(texts, { ...options, prompt }));
    });
  }
}
