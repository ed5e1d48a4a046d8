import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

// An app without cpu, which would otherwise be taken first.
const script = `
  import { createClient } from '@tensorport/core';
  import Module from 'node:module';
  const resolve = Module._resolveFilename;
  Module._resolveFilename = (name, ...rest) => resolve(name.replace('@tensorport/cpu', 'absent'), ...rest);
  const { backend, platform, passedOver } = await createClient();
  const named = await createClient('tensorrt').catch(({ code }) => code);
  console.log(JSON.stringify({ backend, platform, passedOver, named }));`;

test('with no usable GPU the default falls back and says why, and TensorRT by name fails', async () => {
  const driver = join(import.meta.dirname, 'absent', 'libcuda.so.1');
  const env = { ...process.env, TENSORPORT_CUDA_DRIVER: driver, CUDA_VISIBLE_DEVICES: '' };
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '--eval', script],
    { env, cwd: import.meta.dirname },
  );
  expect(stderr).toBe('');
  const reason = expect.stringContaining(`${driver} gives no GPU`);
  expect(JSON.parse(stdout)).toEqual({
    backend: 'pjrt',
    platform: 'cpu',
    passedOver: expect.arrayContaining([
      { name: 'tensorrt', usable: false, code: 'NO_DEVICE', reason, fix: expect.any(String) },
    ]),
    named: 'NO_DEVICE',
  });
});
