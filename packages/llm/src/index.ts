/**
 * Generates text with chat models, on any tensorport backend.
 * @packageDocumentation
 */

export type * from './api.js';
export { loadGenerator } from './load.js';
