/**
 * Embedding and language models for the AI SDK, from its version 6 on.
 * @packageDocumentation
 */

export { embeddingModel } from './embedding-model.js';
export { languageModel } from './language-model.js';
export type { EmbeddingModel, LanguageModel } from './specification.js';
