/**
 * The backend that builds, keeps and runs TensorRT plans.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import type { TensorRtClient, TensorRtClientOptions } from './api.js';
import { openClient } from './driver.js';
import { checkOptions } from './options.js';

export type {
  BuildPlanOptions,
  BuildProgress,
  Flavour,
  HostBuffer,
  LibraryOptions,
  LogEntry,
  PrecisionOptions,
  ShapeProfile,
  ShapeRange,
  TensorRtCompileOptions,
  TensorRtExecutable,
  TensorRtProgram,
} from './api.js';
export { buildPlan } from './compile/index.js';
export type { TensorRtClient, TensorRtClientOptions };

/**
 * The TensorRT backend, for `createClient`.
 * @public
 */
const tensorrt: Backend<TensorRtClient, TensorRtClientOptions> = {
  name: 'tensorrt',

  async connect(given: TensorRtClientOptions): Promise<TensorRtClient> {
    const options = { ...given };
    checkOptions(options);
    return openClient(options);
  },
};

export default tensorrt;
