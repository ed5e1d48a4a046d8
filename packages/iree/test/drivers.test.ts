import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { createClient } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { expect, test } from 'vitest';
import { listDrivers } from '../src/index.js';
import { compileRaw, connect, failure, floats, valuesOf, whyNoDevice } from './programs.js';

const DRIVERS = ['local-task', 'local-sync', 'vulkan'] as const;
const IMPORTS = `
  const { createClient } = await import('@tensorport/core');
  const { default: iree } = await import('${new URL('../dist/index.js', import.meta.url)}');`;

/** The state of each thread: `R` is running or ready to. */
function threadStates(): string[] {
  return readdirSync('/proc/self/task').map((id) =>
    readFileSync(`/proc/self/task/${id}/stat`, 'utf8').replace(/^.*\) (\w) .*/s, '$1'),
  );
}

test('each driver has devices or a reason', async () => {
  const statuses = await listDrivers();
  expect(statuses.map(({ driver }) => driver)).toEqual([...DRIVERS, 'cuda']);
  for (const { devices, reason } of statuses) expect(devices.length > 0).toBe(reason === undefined);
  expect(await connect()).toMatchObject({ driver: 'local-task', platform: 'cpu' });
});

test.for(['vulkan', 'cuda'])('%s with no device is NO_DEVICE, in silence', (driver) => {
  const script = `${IMPORTS}
    await createClient(iree, { driver: '${driver}' }).catch(({ code }) => console.log(code));`;
  const env = {
    ...process.env,
    VK_ICD_FILENAMES: '/none',
    VK_DRIVER_FILES: '/none',
    CUDA_VISIBLE_DEVICES: '',
  };
  const ending = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env,
    encoding: 'utf8',
  });
  expect(ending).toMatchObject({ status: 0, stdout: 'NO_DEVICE\n', stderr: '' });
});

test('wrong options are refused', async () => {
  await expect(connect({ driver: 'metal' })).rejects.toEqual(
    failure('INVALID_ARGUMENT', /local-task/),
  );
  await expect(connect({ plugin: 'cpu' })).rejects.toEqual(failure('INVALID_ARGUMENT', /"plugin"/));
  await expect(connect({ device: 1 })).rejects.toEqual(failure('NO_DEVICE', /no device 1/));
});

test.for(DRIVERS)('the threads of an idle %s client sleep', async (driver, { skip }) => {
  const obstacle = await whyNoDevice(driver);
  skip(obstacle !== undefined, obstacle);
  await (await (await connect({ driver })).tensor(floats(1, 2))).read();
  const running = () => threadStates().filter((state) => state === 'R');
  await expect.poll(running, { timeout: 30_000 }).toHaveLength(1);
});

test.for(DRIVERS)('a tensor moves from PJRT to %s and back', async (driver, { skip }) => {
  const obstacle = await whyNoDevice(driver);
  skip(obstacle !== undefined, obstacle);
  const client = await connect({ driver });
  await using xla = await createClient(pjrt, { plugin: 'cpu' });
  const narrow = { dtype: 'uint4', shape: [3], data: Uint8Array.of(0x21, 0x03) } as const;
  for (const host of [floats(1, 2, 3), narrow]) {
    const there = await (await xla.tensor(host)).to(client.devices[0]);
    const back = await there.to(xla.devices[0]);
    expect([there.device, back.device]).toEqual([client.devices[0], xla.devices[0]]);
    expect(valuesOf([there, back])).toEqual([[...host.data], [...host.data]]);
  }
});

test('local-sync runs in a worker whose stack is small', async () => {
  const vmfb = compileRaw(`func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %y = arith.addf %x, %x : tensor<2xf32>
    return %y : tensor<2xf32>
  }`);
  const script = `(async () => { ${IMPORTS}
    const { parentPort, workerData } = require('node:worker_threads');
    const client = await createClient(iree, { driver: 'local-sync' });
    const module = await client.loadModule(workerData.vmfb);
    parentPort.postMessage(module.executable('main').runSync([workerData.x])[0].readSync());
  })()`;
  const workerData = { vmfb, x: floats(1, 2) };
  const worker = new Worker(script, { eval: true, workerData, resourceLimits: { stackSizeMb: 1 } });
  expect(await once(worker, 'message')).toEqual([Float32Array.of(2, 4)]);
});
