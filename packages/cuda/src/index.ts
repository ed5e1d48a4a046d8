/**
 * The backend for device buffers, task scopes and kernels on the CUDA driver.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import { checkOptionNames } from '@tensorport/core/backend';
import type { CudaClient, CudaClientOptions } from './api.js';
import { openClient } from './driver.js';

export type {
  CudaDevice,
  CudaEvent,
  CudaModule,
  CudaProgram,
  DeviceBuffer,
  Dimensions,
  Extent,
  Geometry,
  Kernel,
  KernelArgument,
  PinnedArray,
  Scalar,
  ScalarDType,
  Scope,
  ScopeOptions,
} from './api.js';
export { type CompiledKernel, type CompileKernelOptions, compileKernel } from './compile/index.js';
export type { CudaClient, CudaClientOptions };

/**
 * The CUDA backend, for `createClient`.
 * @public
 */
const cuda: Backend<CudaClient, CudaClientOptions> = {
  name: 'cuda',

  async connect(options: CudaClientOptions): Promise<CudaClient> {
    checkOptionNames(options, ['driver', 'devices', 'threads', 'signal'], 'a CUDA client');
    return openClient(options);
  },
};

export default cuda;
