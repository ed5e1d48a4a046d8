/**
 * Embeds, reranks, classifies and generates text, from a model's name or folder.
 * @packageDocumentation
 */

export type * from './api.js';
