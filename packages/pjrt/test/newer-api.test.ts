import { describeBackend } from '@tensorport/core/conformance';
import pjrt from '@tensorport/pjrt';
import { beforeEach, expect, test } from 'vitest';
import { NEWER_PLUGIN, whyNoNewerPlugin } from './newer-plugin.js';
import { connect, floats, NEGATE } from './programs.js';

beforeEach(({ skip }) => skip(whyNoNewerPlugin !== undefined, whyNoNewerPlugin));

describeBackend(pjrt, {
  module: new URL('../dist/index.js', import.meta.url),
  clientOptions: { plugin: NEWER_PLUGIN, cpuDevices: 2 },
});

test('two plugins work in one process, and tensors move between them', async () => {
  const [older, newer] = [
    await connect({ plugin: 'cpu' }),
    await connect({ plugin: NEWER_PLUGIN }),
  ];
  expect([older.plugin.apiVersion, newer.plugin.apiVersion]).toEqual(['0.81', '0.115']);
  const [onOlder, onNewer] = await Promise.all([older.compile(NEGATE), newer.compile(NEGATE)]);
  const [first] = await onOlder.run([floats([2], [1, -2])]);
  await expect(onNewer.run([first])).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  const [second] = await onNewer.run([await first.to(newer.devices[0])]);
  const [third] = await onOlder.run([await second.to(older.devices[0])]);
  expect(await second.read()).toEqual(Float32Array.of(1, -2));
  await newer.dispose();
  expect(await third.read()).toEqual(Float32Array.of(-1, 2));
});
