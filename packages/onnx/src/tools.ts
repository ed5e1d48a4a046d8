/**
 * What the `tensorport` command builds on. Applications need none of it.
 * @packageDocumentation
 */

export { describeModel, type GraphSummary, type SavedSummary } from './describe.js';
export { isSavedModel } from './saved/container.js';
