/**
 * What the `tensorport` command builds on. Applications need none of it.
 * @packageDocumentation
 */

export type { SourceOptions } from './api.js';
export type { LocalModel } from './local-model.js';
export { resolveModel } from './source/resolve.js';
export type { Purpose } from './source/weights.js';
