import { createClient } from '@tensorport/core';
import { expect } from 'vitest';
import cuda from '../src/index.js';
import { failure, int32, test } from './programs.js';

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
