import { expect, test } from 'vitest';
import type { PjrtClientOptions } from '../src/index.js';
import { connect } from './programs.js';

const coded = (code: string, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

test('a client describes its plugin, devices, memories and topology', async () => {
  const client = await connect({ createOptions: { cpu_device_count: 2n } });
  expect(client.plugin.attributes.stablehlo_minimum_version).toEqual([0, 9, 0]);
  expect(client).toMatchObject({ platformVersion: 'cpu', processIndex: 0 });
  const descriptions = [0, 1].map((id) => ({ id, kind: 'cpu', processIndex: 0, attributes: {} }));
  expect(client.allDevices).toMatchObject(descriptions);
  expect(client.topology).toMatchObject({ platform: 'cpu', devices: descriptions });
  expect(client.topology?.serialized?.length).toBeGreaterThan(0);

  const { memories, defaultMemory } = client.devices[1];
  expect(memories.map(({ kind }) => kind)).toEqual(['device', 'pinned_host', 'unpinned_host']);
  expect(defaultMemory).toMatchObject({ kind: 'device', deviceIds: [1] });
  expect(client.memories).toHaveLength(6);
  expect(client.memories).toContain(defaultMemory);
  expect([client.memories, defaultMemory, defaultMemory?.deviceIds].every(Object.isFrozen)).toBe(
    true,
  );
  expect(client.devices[1].memoryStats()).toEqual({ bytesInUse: 0, peakBytesInUse: 0 });
});

test('devices are found by id and by local hardware id', async () => {
  const client = await connect({ cpuDevices: 2 });
  expect(client.lookupDevice(1)).toBe(client.devices[1]);
  expect(client.lookupAddressableDevice(1)).toBe(client.devices[1]);
  expect(() => client.lookupDevice(2)).toThrow(coded('NOT_FOUND', 'They have: 0, 1'));
  expect(() => client.lookupAddressableDevice(-1)).toThrow(coded('NOT_FOUND'));
  expect(() => client.lookupDevice(0.5)).toThrow(coded('INVALID_ARGUMENT'));
});

test('the default assignment is by replica and then partition, within the devices', async () => {
  const client = await connect({ cpuDevices: 6 });
  expect(client.defaultDeviceAssignment(2)).toEqual([[0], [1]]);
  expect(client.defaultDeviceAssignment(2, 3)).toEqual([
    [0, 1, 2],
    [3, 4, 5],
  ]);
  for (const [replicas, partitions] of [
    [7, 1],
    [3, 3],
    [0, 1],
    [1, -1],
    [1.5, 2],
  ]) {
    expect(() => client.defaultDeviceAssignment(replicas, partitions)).toThrow(
      coded('INVALID_ARGUMENT'),
    );
  }
  await client.dispose();
  expect(() => client.defaultDeviceAssignment(1)).toThrow(coded('DISPOSED'));
});

test.for<[string, object]>([
  ['cpuDevice', { cpuDevice: 2 }],
  ['store', { store: {} }],
  ['store', { store: null }],
  ['store', { createOptions: { num_nodes: 2 } }],
  ['storeTimeoutMs', { storeTimeoutMs: 0 }],
  ['createOptions', { createOptions: [] }],
  ['createOptions.speed', { createOptions: { speed: 1 } }],
  ['createOptions.node_id', { createOptions: { node_id: 1 } }],
  ['createOptions.cpu_device_count', { cpuDevices: 2, createOptions: { cpu_device_count: 3 } }],
  ...[0, -1, 1e6, 1.5, '2', true, [2], { float: 2 }].map((count): [string, object] => [
    'createOptions.cpu_device_count must be',
    { createOptions: { cpu_device_count: count } },
  ]),
  ...[null, Number.NaN, 2n ** 63n, 2 ** 53, {}, { float: 1e39 }].map((a): [string, object] => [
    'createOptions.a must be',
    { createOptions: { a } },
  ]),
  ['createOptions.a[1]', { createOptions: { a: [1, 0.5] } }],
])('an unknown or ill-typed option is named: %s (%#)', async ([name, options]) => {
  await expect(connect(options as PjrtClientOptions)).rejects.toEqual(
    coded('INVALID_ARGUMENT', name),
  );
});
