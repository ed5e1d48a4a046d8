/**
 * Runs a front end's graph by tracing it.
 * @packageDocumentation
 */

export { type Blueprint, buildModel } from './built-model.js';
export { checkOneNumber } from './executor/loop.js';
export type { FrameStep, HostOperation, SequenceOperation } from './executor/plan.js';
export {
  checkLengths,
  chunkCount,
  chunksOf,
  positionAmong,
} from './executor/sequence-operations.js';
export type {
  Entry,
  FrontEnd,
  Segment,
  SourceFiles,
  Traced,
  TracedLoop,
} from './trace/front-end.js';
export { declare, type Parameter } from './trace/parameters.js';
export { TracedSource } from './traced-source.js';
