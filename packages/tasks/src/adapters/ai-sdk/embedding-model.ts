import type { Embedder, LoadEmbedderOptions, Reading } from '../../api.js';
import { loadEmbedder } from '../../embedder.js';
import { ModelOnDemand } from '../model-on-demand.js';
import { toNumberArrays } from '../number-arrays.js';
import { ownOptions, providerModel } from './provider-model.js';
import type { EmbeddingModel, Warning } from './specification.js';

/**
 * A model for the AI SDK's `embed` and `embedMany`. A name or a path is loaded at first use, with `options`.
 * @public
 */
export function embeddingModel(
  model: Embedder | string | URL,
  options?: LoadEmbedderOptions,
): EmbeddingModel {
  const onDemand = new ModelOnDemand(model, (source) => loadEmbedder(source, options));
  return {
    ...providerModel(onDemand),
    maxEmbeddingsPerCall: undefined,
    supportsParallelCalls: true,
    doEmbed: (call) =>
      onDemand.use(call.abortSignal, async (embedder) => {
        const settings = { ...ownOptions(call), signal: call.abortSignal };
        const vectors = await embedder.embed(call.values, settings);
        return {
          embeddings: await toNumberArrays(vectors),
          usage: { tokens: vectors.tokenCount },
          warnings: warningsOf(vectors, embedder),
        };
      }),
  };
}

function warningsOf({ truncated }: Reading, { maxLength }: Embedder): Warning[] {
  const count = truncated.filter((isCut) => isCut).length;
  const message = `Only the first ${maxLength} tokens count in ${count} of the texts.`;
  return count > 0 ? [{ type: 'other', message }] : [];
}
