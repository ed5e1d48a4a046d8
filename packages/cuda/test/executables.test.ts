import { createClient, hostTensor } from '@tensorport/core';
import { expect } from 'vitest';
import cuda, { type CudaProgram, compileKernel } from '../src/index.js';
import { failure, test } from './programs.js';

const source = `
extern "C" __global__ void twice(const int* x, int* y, int count) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) y[at] = 2 * x[at];
}`;

const TWICE: CudaProgram = {
  format: 'cuda',
  source,
  inputs: [{ name: 'x', dtype: 'int32', shape: ['n'] }],
  outputs: [{ name: 'y', dtype: 'int32', shape: ['n'] }],
  scalars: [{ dtype: 'int32', value: 'n' }],
  grid: { product: ['n'], per: 2 },
  block: 2,
};
const X = hostTensor('int32', [3], [1, 2, 3]);

test('each format saves and loads with its named sizes', async ({ client: _ }) => {
  // A cubin is for one kind of GPU.
  await using client = await createClient(cuda, { devices: [0] });
  const { major, minor } = client.devices[0]?.computeCapability ?? expect.unreachable();
  const { ptx, cubin = '' } = await compileKernel(source, { arch: `sm_${major}${minor}` });
  for (const code of [{}, { format: 'ptx', source: ptx }, { format: 'cubin', source: cubin }]) {
    const saved = await (await client.compile({ ...TWICE, ...code })).serialize();
    const [y] = await (await client.loadExecutable(saved)).run([X]);
    expect(await y?.read()).toEqual(Int32Array.of(2, 4, 6));
  }
});

test('closures with one text keep their own grids, and are not saved', async ({ client }) => {
  for (const [blocks, expected] of [
    [1, [2, 4, 0]],
    [2, [2, 4, 6]],
  ] as const) {
    const executable = await client.compile({ ...TWICE, grid: () => blocks });
    expect(executable.runSync([X])[0]?.readSync()).toEqual(Int32Array.from(expected));
    await expect(executable.serialize()).rejects.toThrow(failure('UNSUPPORTED', /named sizes/));
  }
});

test('a declaration that does not suit its kernel is refused', async ({ client }) => {
  await expect(client.compile({ ...TWICE, scalars: [] })).rejects.toThrow(/takes 3 arguments/);
  await expect(client.compile({ ...TWICE, grid: 'm' })).rejects.toThrow(/named sizes \[n\]/);
});

test("clients take each other's tensors with no copy", async ({ double, client }) => {
  const executable = await client.compile(TWICE);
  const other = await createClient(cuda);
  const run = executable.run([await other.tensor(X)]);
  await other.dispose();
  const [y] = await run;
  expect([double.count('cuMemcpyDtoDAsync'), double.count('cuMemcpyDtoHAsync')]).toEqual([0, 0]);
  expect(await y?.read()).toEqual(Int32Array.of(2, 4, 6));
});
