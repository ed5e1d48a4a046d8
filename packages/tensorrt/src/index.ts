/**
 * The backend that builds, keeps and runs TensorRT plans.
 * @packageDocumentation
 */

export type { Flavour } from './addon.js';
export type {
  BuildPlanOptions,
  BuildProgress,
  HostBuffer,
  LogEntry,
  ShapeProfile,
  ShapeRange,
} from './build/api.js';
export { buildPlan } from './build/index.js';
export { default } from './client.js';
export type { LibraryOptions } from './library.js';
export type {
  TensorRtClient,
  TensorRtClientOptions,
  TensorRtCompileOptions,
  TensorRtExecutable,
  TensorRtProgram,
} from './run/api.js';
