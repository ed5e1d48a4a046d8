import { hostTensor } from '@tensorport/core';
import { expect, test, vi } from 'vitest';
import { openAddon } from '../src/addon.js';
import { connect, floats, NEGATE } from './programs.js';

const x = floats([2], [1, -2]);

test('a tensor goes into any memory, and from there into any other', async () => {
  const client = await connect({ cpuDevices: 2 });
  const negate = await client.compile(NEGATE);
  expect(client.memoryOf(await client.tensor(x))).toBe(client.devices[0].defaultMemory);
  for (const memory of client.memories) {
    const tensor = await client.tensor(x, { memory });
    expect([client.memoryOf(tensor), tensor.device.id]).toEqual([memory, memory.deviceIds[0]]);
    expect(negate.runSync([tensor])[0].readSync()).toEqual(Float32Array.of(-1, 2));
    for (const other of client.memories) {
      const copy = await client.copyToMemory(tensor, other);
      expect([client.memoryOf(copy), await copy.read()]).toEqual([other, x.data]);
    }
  }
});

test('a memory must be one of the client and of the device', async () => {
  const [client, other] = [await connect({ cpuDevices: 2 }), await connect()];
  const [first, second] = client.devices;
  for (const attempt of [
    () => client.tensor(x, { memory: 'pinned_host' }),
    () => client.tensor(x, { memory: other.memories[0] }),
    () => client.tensor(x, { memory: second.defaultMemory, device: first }),
    async () => client.copyToMemory(await other.tensor(x), first.defaultMemory),
    async () => client.memoryOf(x),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  }
});

test.for([x, hostTensor('int4', [3], [-8, 7, 1]), floats([0], [])])(
  '$dtype $shape moves between devices without passing through JavaScript',
  async (host) => {
    const client = await connect({ cpuDevices: 2 });
    const tensor = await client.tensor(host);
    const downloads = ['download', 'downloadSync', 'upload'].map((name) =>
      vi.spyOn(openAddon(), name),
    );
    const moved = await tensor.to(client.devices[1]);
    expect(downloads.flatMap(({ mock }) => mock.calls)).toEqual([]);
    vi.restoreAllMocks();
    expect([moved.device.id, await moved.read()]).toEqual([1, host.data]);
  },
);
