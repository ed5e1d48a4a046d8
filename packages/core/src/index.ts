/**
 * The API that every tensorport backend shares: clients, devices, tensors, buffers and executables.
 * @packageDocumentation
 */

export type {
  AbortOptions,
  Backend,
  BackendStatus,
  Buffer,
  Client,
  ClientOptions,
  CompileOptions,
  DenseKernel,
  Device,
  Executable,
  Kernel,
  Kernels,
  LoadExecutableOptions,
  MemoryStats,
  PlaceOptions,
  Program,
  ReadOptions,
  Resource,
  RunOptions,
  Tensor,
  TensorSpec,
} from './api.js';
export { createClient, listBackends } from './backends/create-client.js';
export type { ArrayOf, DType } from './dtypes.js';
export { type ErrorCode, TensorportError } from './errors.js';
export { toFloat32 } from './host/decode.js';
export { hostTensor } from './host/encode.js';
export type { HostTensor } from './host/host-tensor.js';
