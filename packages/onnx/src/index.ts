/**
 * Runs ONNX models on any tensorport backend.
 * @packageDocumentation
 */

export type {
  LoadModelOptions,
  Model,
  ModelRunOptions,
  SaveModelOptions,
  ShapeRanges,
  Shapes,
} from './api.js';
export { loadModel } from './load.js';
