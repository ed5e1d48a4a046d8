/**
 * Embeds, reranks, classifies and generates text, from a model's name or folder.
 * @packageDocumentation
 */

export type * from './api.js';
export { loadEmbedder } from './embedder.js';
export { loadClassifier, loadReranker } from './scorers.js';
export { findModel } from './source/find.js';
export { loadGenerator, loadModel } from './source/load.js';
