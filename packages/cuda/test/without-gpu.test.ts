import { spawnSync } from 'node:child_process';
import { fetchCudaDriver, whyNoCudaDriver, whyNoGpu } from '@tensorport/tooling';
import { expect, test } from 'vitest';

const reasonToSkip = (await whyNoGpu()) ? await whyNoCudaDriver() : 'this machine has a GPU';

const script = `
  import { createClient } from '@tensorport/core';
  await createClient('cuda').catch(({ code, message }) => {
    process.stdout.write(JSON.stringify({ code, message }));
  });`;

// The addon resolves all its symbols before it calls cuInit, so that call's error proves them all.
test("NVIDIA's driver has every symbol, and gives its reason for having no device", async (t) => {
  t.skip(reasonToSkip !== undefined, reasonToSkip);
  const env = { ...process.env, TENSORPORT_CUDA_DRIVER: await fetchCudaDriver() };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', script],
    { env, cwd: import.meta.dirname, encoding: 'utf8', timeout: 30_000 },
  );

  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({
    code: 'NO_DEVICE',
    message: expect.stringMatching(/cuInit gave .*no CUDA-capable device is detected/),
  });
}, 180_000);
