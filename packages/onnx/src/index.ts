/**
 * Runs ONNX models on any tensorport backend.
 * @packageDocumentation
 */

export type {
  AnyModel,
  Feed,
  HostText,
  MapFeed,
  Model,
  ModelMap,
  ModelRunOptions,
  ModelValue,
  SaveModelOptions,
  ShapeRanges,
  Shapes,
  TextTensor,
  ValueSpec,
} from '@tensorport/graph';
export type { LoadModelOptions } from './api.js';
export { isNumeric } from './host-value.js';
export { loadModel } from './load.js';
