import { createClient, hostTensor } from '@tensorport/core';
import { expect } from 'vitest';
import cuda, { compileKernel, type Scope } from '../src/index.js';
import { failure, int32, TWICE, test } from './programs.js';

test('no driver is NO_DEVICE, and says what was tried', async () => {
  const connecting = createClient(cuda, { driver: '/no/such/libcuda.so.1' });
  await expect(connecting).rejects.toThrow(failure('NO_DEVICE', /no\/such\/libcuda/));
});

test('a GPU that is not there is NO_DEVICE', async ({ client }) => {
  const connecting = createClient(cuda, { devices: [0, client.devices.length] });
  await expect(connecting).rejects.toThrow(failure('NO_DEVICE', /there is no GPU/));
});

test('the client works after it runs out of memory', async ({ client }) => {
  const tooLarge = client.scope((scope) => scope.allocate('uint8', 2 ** 42));
  await expect(tooLarge).rejects.toThrow(failure('OUT_OF_MEMORY', /4398046511104 bytes/));
  await expect(client.buffer(2 ** 42)).rejects.toThrow(failure('OUT_OF_MEMORY'));
  expect([...(await (await client.buffer(Uint8Array.of(7))).read())]).toEqual([7]);
});

test('memory that another stream is about to free can be allocated', async ({ double, client }) => {
  double.setMemory(3 * 2 ** 20);
  const scopes: Promise<number>[] = [];
  {
    using _ = double.hold();
    for (let count = 0; count < 2; count++) {
      const task = (scope: Scope) => {
        using buffer = scope.allocate('uint8', 2 ** 21);
        return buffer.capacity;
      };
      scopes.push(client.scope(task));
    }
  }
  expect(await Promise.all(scopes)).toEqual([2 ** 21, 2 ** 21]);
});

test('a GPU that another process has to itself is NO_DEVICE', async ({ double }) => {
  double.failCall('cuDevicePrimaryCtxRetain', 'CUDA_ERROR_DEVICE_UNAVAILABLE');
  await expect(createClient(cuda)).rejects.toThrow(failure('NO_DEVICE', /UNAVAILABLE/));
  double.verify();
});

const CALLS = [
  ...['cuStreamCreate', 'cuEventCreate', 'cuEventRecord', 'cuStreamWaitEvent', 'cuMemHostAlloc'],
  ...['cuMemcpyHtoDAsync', 'cuMemcpyDtoHAsync', 'cuMemsetD8Async', 'cuLaunchKernel'],
  ...['cuModuleLoadDataEx', 'cuModuleGetFunction', 'cuMemPoolCreate', 'cuMemAllocFromPoolAsync'],
];

test.for(CALLS)(
  'wherever %s fails, the error has a code and nothing leaks',
  async (name, { double }) => {
    const { ptx } = await compileKernel(TWICE.source as string);
    const work = async (): Promise<unknown> => {
      await using client = await createClient(cuda, { devices: [0] });
      const executable = await client.compile({ ...TWICE, format: 'ptx', source: ptx });
      const [y] = await executable.run([hostTensor('int32', [2], [1, 2])]);
      return await y?.read();
    };
    double.reset();
    await work();
    const calls = double.count(name);
    expect(calls).toBeGreaterThan(0);
    for (let skip = 0; skip < calls; skip++) {
      double.failCall(name, 'CUDA_ERROR_OUT_OF_MEMORY', { skip, times: Number.POSITIVE_INFINITY });
      const outcome = await work().catch((error) => error.code);
      expect([Int32Array.of(2, 4), 'OUT_OF_MEMORY']).toContainEqual(outcome);
      double.reset();
      double.verify();
    }
  },
);

// On hardware a fault would spoil the device for the rest of the process.
test('a fault rejects everything pending, and disposal ends', async ({
  double,
  client,
  kernels,
}) => {
  const pending: Promise<unknown>[] = [];
  {
    using _ = double.hold();
    double.faultNextKernel();
    const scope = client.scope((scope) => {
      const out = scope.allocate('int32', 4);
      scope.launch(kernels.kernel('fill'), { grid: 1, block: 4 }, [out, int32(4), int32(0)]);
      out.markInitialized();
      const launched = scope.record();
      const waiting = client.scope((other) => other.wait(launched));
      pending.push(out.read(), launched.synchronize(), waiting);
    });
    pending.push(scope);
  }
  for (const outcome of await Promise.allSettled(pending)) {
    expect(outcome).toEqual({ status: 'rejected', reason: failure('DEVICE_ERROR', /ILLEGAL_ADD/) });
  }
  await expect(client.buffer(4)).rejects.toThrow(failure('DEVICE_ERROR'));
  await client.dispose();
});
