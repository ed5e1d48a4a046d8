/**
 * Embeds, reranks, classifies and generates text, from a model's name or folder.
 * @packageDocumentation
 */

export type {
  Candidate,
  FinishReason,
  FormOptions,
  GenerateOptions,
  GeneratorStats,
  JsonSchema,
  LoadGeneratorOptions,
  Message,
  Piece,
  Prompt,
  Reply,
  ReplyResult,
  SamplingOptions,
  TextGenerator,
  Tool,
  ToolCall,
  Usage,
} from '@tensorport/llm';
export type {
  AnyModel,
  Feed,
  HostText,
  LoadModelOptions,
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
} from '@tensorport/onnx';
export type * from './api.js';
export { loadEmbedder } from './embedder.js';
export { loadClassifier, loadReranker } from './scorers.js';
export { findModel } from './source/find.js';
export { loadGenerator, loadModel } from './source/load.js';
