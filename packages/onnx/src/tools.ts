/**
 * What the `tensorport` command builds on. Applications need none of it.
 * @packageDocumentation
 */

export { isSavedModel } from '@tensorport/graph';
export { describeModel, type GraphSummary, type SavedSummary } from './describe.js';
