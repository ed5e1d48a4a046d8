// XLA's real CUDA plugin, on a machine where it finds no GPU.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fetchSdk, sdks, whyNoGpu } from '@tensorport/tooling';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openAddon } from '../src/addon.js';
import { connect, floats, NEGATE } from './programs.js';

// Stands in for a driver that has no GPU. The child processes see the machine as it is.
vi.mock('../src/plugins/nvidia-driver.js', () => ({ whyCudaHasNoDevice: async () => undefined }));

const [plugin, runtime] = await Promise.all([sdks['xla-cuda'], sdks['cuda-runtime']].map(fetchSdk));
const hasGpu = (await whyNoGpu()) === undefined;

beforeEach(({ skip }) => {
  skip(hasGpu, 'this machine has a GPU');
  vi.stubEnv('PYTHONPATH', [plugin, runtime].join(delimiter));
});

function startQuietly(options: object) {
  const script = join(import.meta.dirname, 'fixtures/start-without-gpu.mjs');
  const child = spawnSync(process.execPath, [script, JSON.stringify(options)], {
    encoding: 'utf8',
  });
  expect(child).toMatchObject({ status: 0, stderr: '' });
  return JSON.parse(child.stdout);
}

test('cuda by name is NO_DEVICE, and prints nothing', () => {
  expect(startQuietly({ plugin: 'cuda' })).toEqual({
    code: 'NO_DEVICE',
    message: expect.stringContaining('No visible GPU devices'),
    isCudaLoaded: true,
  });
});

test('without the CUDA runtime it names the library, and prints nothing', ({ skip }) => {
  vi.stubEnv('PYTHONPATH', plugin);
  const outcome = startQuietly({ plugin: 'cuda' });
  skip(outcome.code === 'NO_DEVICE', 'this machine has a CUDA runtime of its own');
  expect(outcome).toEqual({
    code: 'RUNTIME_NOT_FOUND',
    message: expect.stringMatching(/libcudart\.so\.13.*pip install/),
    isCudaLoaded: false,
  });
});

function expectCpuWithoutLoadingCuda() {
  expect(startQuietly({})).toMatchObject({
    platform: 'cpu',
    passedOver: expect.arrayContaining([
      expect.objectContaining({ name: 'pjrt:cuda', usable: false, code: 'NO_DEVICE' }),
    ]),
    isCudaLoaded: false,
  });
}

test('with no driver the default is the CPU, and the CUDA plugin is never loaded', ({ skip }) => {
  const sign = ['/proc/driver/nvidia', '/dev/nvidiactl', '/dev/dxg', '/dev/nvgpu'].find(existsSync);
  skip(sign !== undefined, `${sign} suggests that a driver is running`);
  expectCpuWithoutLoadingCuda();
});

test('nor is it loaded when CUDA_VISIBLE_DEVICES is empty', () => {
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '');
  expectCpuWithoutLoadingCuda();
});

test('with a driver but no GPU the default is the CPU, and says why', async () => {
  const client = await connect();
  expect(client.passedOver).toMatchObject([
    { name: 'pjrt:cuda', code: 'NO_DEVICE', reason: expect.stringContaining('No visible GPU') },
  ]);
  const [result] = await (await client.compile(NEGATE)).run([floats([2], [1, -2])]);
  expect(await result.read()).toEqual(Float32Array.of(-1, 2));
});

test('the plugin is told not to take most of the memory at once', async () => {
  const createClient = vi.spyOn(openAddon(), 'createClient');
  onTestFinished(() => createClient.mockRestore());
  await expect(connect({ plugin: 'cuda' })).rejects.toMatchObject({ code: 'NO_DEVICE' });
  expect(createClient.mock.lastCall?.[1]).toEqual({ preallocate: false });
});

test('an option of the CPU chooses the CPU', async () => {
  expect((await connect({ cpuDevices: 2 })).passedOver).toEqual([]);
});
