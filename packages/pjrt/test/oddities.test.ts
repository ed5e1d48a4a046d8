import { createClient } from '@tensorport/core';
import { expectCoded } from '@tensorport/core/conformance';
import { expect, test } from 'vitest';
import pjrt, { InMemoryStore } from '../src/index.js';
import { connect, floats, NEGATE } from './programs.js';

const X = floats([2], [1, -2]);

test('the options of a client', () => {
  const options = {
    plugin: 'cpu',
    cpuDevices: 2,
    kernels: 'none',
    createOptions: { cpu_device_count: 2 },
    store: new InMemoryStore(),
    storeTimeoutMs: 10,
  } as const;
  return expectCoded((given) => createClient(pjrt, given), [options]);
});

test('the members of a client, also once it is disposed', async () => {
  const [client, other] = [await connect({ cpuDevices: 2 }), await connect()];
  const [tensor, disposed] = [await client.tensor(X), await client.tensor(X)];
  disposed.dispose();
  const more = [disposed, await other.tensor(X), other.devices[0], other.memories[0]];
  const [device, memory] = [client.devices[0], client.devices[0].memories.at(-1)];
  for (const _ of ['open', 'disposed']) {
    await expectCoded((id) => client.lookupDevice(id), [0]);
    await expectCoded((id) => client.lookupAddressableDevice(id), [0]);
    await expectCoded((...counts) => client.defaultDeviceAssignment(...counts), [1, 2]);
    await expectCoded((options) => client.tensor(X, options), [{ device, memory }], more);
    await expectCoded((given) => client.memoryOf(given), [tensor], more);
    await expectCoded((...args) => client.copyToMemory(...args), [tensor, memory, {}], more);
    await client.dispose();
  }
});

test('the options of a compile, and the members of its result', async () => {
  const client = await connect({ cpuDevices: 2 });
  const options = {
    replicas: 1,
    partitions: 1,
    spmd: false,
    shardy: false,
    deviceAssignment: [[1]],
    overrides: { xla_cpu_enable_fast_math: false },
  };
  await expectCoded((given) => client.compile(NEGATE, given), [options]);
  const executable = await client.compile(NEGATE);
  for (const name of ['costAnalysis', 'memoryStats', 'serializeRaw'] as const) {
    await expectCoded((given) => executable[name](given), [{ signal: undefined }]);
  }
});

test('a store in memory, which a refused call leaves as it was', async () => {
  const [store, key] = [new InMemoryStore(), Buffer.from('key')];
  store.put(key, key);
  store.put(new Uint8Array(), key);
  await expectCoded((...args) => store.get(...args), [key, 1, new AbortController().signal]);
  await expectCoded((given) => store.tryGet(given), [key]);
  await expectCoded((...args) => store.put(...args), [Buffer.from('other'), key]);
  expect(await store.get(key, 0)).toEqual(Uint8Array.from(key));
});
