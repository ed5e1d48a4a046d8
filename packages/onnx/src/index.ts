/**
 * Runs ONNX models on any tensorport backend.
 * @packageDocumentation
 */

export type {
  Model,
  ModelRunOptions,
  SaveModelOptions,
  ShapeRanges,
  Shapes,
} from '@tensorport/graph';
export type { LoadModelOptions } from './api.js';
export { loadModel } from './load.js';
