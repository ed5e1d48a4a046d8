import { byteLengthOf, elementCount } from '@tensorport/core/backend';
import { type ConformancePrograms, describeBackend } from '@tensorport/core/conformance';
import { withoutExternalBuffers } from '@tensorport/tooling';
import cuda, { type CudaProgram } from '../src/index.js';
import { guardDriver } from './programs.js';

guardDriver();

/** Sizes are scalars, so that every shape and dtype shares one compile. */
function program(source: string, count: number, signature: Signature): CudaProgram {
  const scalars = [{ dtype: 'int32', value: count }] as const;
  return { format: 'cuda', source, ...signature, scalars, grid: 1, block: 4 };
}

type Signature = Pick<CudaProgram, 'inputs' | 'outputs'>;

const ARITHMETIC = `
extern "C" __global__ void arithmetic(const float* a, const float* b, float* sum, float* difference, int count) {
  for (int at = threadIdx.x; at < count; at += blockDim.x) {
    sum[at] = a[at] + b[at];
    difference[at] = a[at] - b[at];
  }
}`;

const IDENTITY = `
extern "C" __global__ void identity(const char* x, char* y, int count) {
  for (int at = threadIdx.x; at < count; at += blockDim.x) y[at] = x[at];
}`;

const SLOW = `
extern "C" __global__ void slow(const int* steps, float* out, int start) {
  float x = start + threadIdx.x;
  for (int step = 0; step < *steps; step++) x = cosf(x);
  out[threadIdx.x] = x;
}`;

const programs: ConformancePrograms = {
  sumAndDifference(shape) {
    const specs = (...names: string[]) =>
      names.map((name) => ({ name, dtype: 'float32', shape }) as const);
    const signature = { inputs: specs('a', 'b'), outputs: specs('sum', 'difference') };
    return program(ARITHMETIC, elementCount(shape), signature);
  },
  identity: (dtype, shape) =>
    program(IDENTITY, byteLengthOf(dtype, elementCount(shape)), {
      inputs: [{ name: 'x', dtype, shape }],
      outputs: [{ name: 'y', dtype, shape }],
    }),
  slow: program(SLOW, 0, {
    inputs: [{ name: 'steps', dtype: 'int32', shape: [1] }],
    outputs: [{ name: 'out', dtype: 'float32', shape: [4] }],
  }),
  oversized: program(IDENTITY, 0, {
    inputs: [{ name: 'x', dtype: 'float32', shape: [4] }],
    outputs: [{ name: 'y', dtype: 'float32', shape: [2 ** 40] }],
  }),
  invalid: program('__global__ void broken() { nonsense; }', 0, { inputs: [], outputs: [] }),
};

const SHARES = "clients on one GPU take each other's tensors";

describeBackend(cuda, {
  module: new URL('../dist/index.js', import.meta.url),
  withoutExternalBuffers: await withoutExternalBuffers(),
  programs,
  skip: { 'transfers.foreignTensorIsRefused': SHARES, 'constants.foreignIsRefused': SHARES },
});
