/**
 * What the `tensorport` command, the server and onnxruntime-compat build on. Applications need none of it.
 * @packageDocumentation
 */

export { isSavedModel } from '@tensorport/graph';
export { describeModel, externalDataOf, type GraphSummary, type SavedSummary } from './describe.js';
export { type HostValue, readValue } from './host-value.js';
export { inferOutputsSync } from './inferred-outputs.js';
export { flattenJson } from './json/flatten.js';
export { spellerOf, spellFloat } from './json/spell.js';
export { type Json, parseJsonText, type RefuseJson } from './json/syntax.js';
export { type CopyModelOptions, copyModel } from './ort/one-file.js';
export { isOrtModel } from './ort/open.js';
export { Profile, type StepTotal } from './profile.js';
