import { readdirSync, readFileSync } from 'node:fs';
import { createClient } from '@tensorport/core';
import { expect, test, vi } from 'vitest';
import pjrt from '../src/index.js';
import { connect, floats, NEGATE } from './programs.js';

/** The threads of XLA's pools for parallel operations, by their names. */
function countPoolThreads() {
  return readdirSync('/proc/self/task').filter((task) => {
    try {
      return readFileSync(`/proc/self/task/${task}/comm`, 'utf8').includes('XLAEigen');
    } catch {
      return false;
    }
  }).length;
}

test('a client has one CPU device by default', async () => {
  const client = await connect();
  expect(client).toMatchObject({ backend: 'pjrt', platform: 'cpu', devices: [{ kind: 'cpu' }] });
  expect(client.formats).toEqual(['stablehlo', 'pjrt-executable']);
});

test('one executable runs on each of cpuDevices devices', async () => {
  const client = await connect({ cpuDevices: 3 });
  expect(client.devices.map(({ id }) => id)).toEqual([0, 1, 2]);
  const executable = await client.compile(NEGATE);
  for (const device of client.devices) {
    const [result] = await executable.run([await client.tensor(floats([2], [1, -2]), { device })]);
    expect(result.device).toBe(device);
    expect(await result.read()).toEqual(Float32Array.of(-1, 2));
  }
});

test('clients that start together each get their own threads, and dispose ends them', async () => {
  const [three, seven] = await Promise.all([3, 7].map((threads) => connect({ threads })));
  await expect.poll(countPoolThreads, { timeout: 10_000 }).toBe(10);
  await seven.dispose();
  await expect.poll(countPoolThreads, { timeout: 10_000 }).toBe(3);
  await three.dispose();
});

test.for([undefined, '5'])('the environment is left with PJRT_NPROC=%s', async (value) => {
  vi.stubEnv('PJRT_NPROC', value);
  const before = { ...process.env };
  await Promise.all([connect({ threads: 1 }), connect({ threads: 2 }), connect()]);
  expect({ ...process.env }).toEqual(before);
});

test("kernels: 'none' offers none", async () => {
  expect((await connect({ kernels: 'none' })).kernels).toEqual({});
});

test.for([
  ['plugin', 7],
  ['plugin', ''],
  ['plugin', 'a\0b'],
  ['cpuDevices', 0],
  ['cpuDevices', 1.5],
  ['cpuDevices', 1e9],
  ['cpuDevices', '2'],
  ['kernels', 'neon'],
] as const)('%s: %j is INVALID_ARGUMENT', async ([name, value]) => {
  await expect(createClient(pjrt, { [name]: value })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringContaining(`${name} must be`),
  });
});
