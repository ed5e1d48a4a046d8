import { createClient } from '@tensorport/core';
import { type Double, useDouble } from '@tensorport/cuda-double';
import { whyNoGpu } from '@tensorport/tooling';
import { afterEach, test as base, beforeEach, expect } from 'vitest';
import cuda, {
  type CudaClient,
  type CudaModule,
  type CudaProgram,
  compileKernel,
} from '../src/index.js';

const isOnHardware = process.env.MODE === 'gpu';
const obstacle = isOnHardware ? await whyNoGpu() : undefined;
const theDouble = isOnHardware ? undefined : await useDouble();
// The processes that tests start must tell the double of their kernels too.
if (theDouble) process.env.NODE_OPTIONS = `--import ${theDouble.register}`;

/** Skips this file's tests where they have no driver, and fails any that misuses the double. */
export function guardDriver(): void {
  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
  afterEach(() => theDouble?.verify({ leaks: false }));
}

const SOURCE = `
extern "C" __global__ void fill(int* out, int count, int value) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) out[at] = value + at;
}
extern "C" __global__ void scale(const int* in, float* out, float factor) {
  out[threadIdx.x] = in[threadIdx.x] * factor;
}`;

interface Fixtures {
  /** It must leave nothing behind in the driver. */
  client: CudaClient;
  kernels: CudaModule;
  /** Asking for it skips the test on hardware. */
  double: Double;
}

export const test = base.extend<Fixtures>({
  client: async ({ skip }, use) => {
    skip(obstacle !== undefined, obstacle);
    const client = await createClient(cuda);
    await use(client);
    await client.dispose();
    theDouble?.reset();
    theDouble?.verify();
  },
  kernels: async ({ client }, use) => use(await client.loadModule(await compileKernel(SOURCE))),
  double: ({ skip }, use) => use(theDouble ?? skip('it needs the controls of the double')),
});

export const int32 = (value: number) => ({ dtype: 'int32', value }) as const;

/** Matches a `TensorportError`. */
export function failure(code: string, message = /./): unknown {
  return expect.objectContaining({ code, message: expect.stringMatching(message) });
}

const TWICE_SOURCE = `
extern "C" __global__ void twice(const int* x, int* y, int count) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) y[at] = 2 * x[at];
}`;

export const TWICE: CudaProgram = {
  format: 'cuda',
  source: TWICE_SOURCE,
  inputs: [{ name: 'x', dtype: 'int32', shape: ['n'] }],
  outputs: [{ name: 'y', dtype: 'int32', shape: ['n'] }],
  scalars: [{ dtype: 'int32', value: 'n' }],
  grid: { product: ['n'], per: 2 },
  block: 2,
};
