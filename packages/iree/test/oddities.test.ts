import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { createClient } from '@tensorport/core';
import { expectCoded } from '@tensorport/core/conformance';
import { expect, test, vi } from 'vitest';
import iree, { compileModule, listDrivers } from '../src/index.js';
import { compileRaw, connect, failure, scratch } from './programs.js';

const vmfb = compileRaw(`func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}`);

test('the options of a client', async () => {
  const options = { driver: 'local-sync', device: 0, target: { cpu: 'generic' } } as const;
  await expectCoded((given) => createClient(iree, given), [options]);
  await expectCoded(listDrivers, [{ signal: undefined }]);
});

test('the arguments of compileModule', async () => {
  // With no folder to work in, whatever passes the checks fails before a compiler starts.
  vi.stubEnv('TMPDIR', join(scratch(), 'absent'));
  const options = { driver: 'local-task', target: { cpu: 'generic' }, flags: ['-O0'] } as const;
  await expectCoded(compileModule, ['', options]);
  await expect(compileModule('', { flags: ['\0'] })).rejects.toThrow('INVALID_ARGUMENT');
});

test('modules and their options, also once the client is disposed', async () => {
  const client = await connect({ driver: 'local-sync' });
  const module = await client.loadModule(vmfb);
  const parameters = { model: [] };
  for (const _ of ['open', 'disposed']) {
    const options = { parameters, shapes: { main: [['n']] } };
    await expectCoded((...args) => client.loadModule(...args), [vmfb, options]);
    const settings = { parameters, target: undefined, flags: undefined };
    await expectCoded(
      (given) => client.compile({ format: 'vmfb', source: vmfb }, given),
      [settings],
    );
    await expectCoded((name) => module.executable(name), ['main']);
    await client.dispose();
  }
});

test('a pipe is not waited for', async () => {
  const path = join(scratch(), 'pipe.vmfb');
  execFileSync('mkfifo', [path]);
  await expect((await connect()).loadModule(path)).rejects.toEqual(
    failure('BAD_FILE', /not a file/),
  );
});

test('a module that is transferred as it loads is refused', async () => {
  const bytes = new Uint8Array(vmfb);
  const loading = (await connect()).loadModule(bytes);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  await expect(loading).rejects.toEqual(failure('INVALID_ARGUMENT', /transferred/));
});

test('parameters may come from another realm', async () => {
  const module = await (await connect()).loadModule(vmfb, { parameters: runInNewContext('({})') });
  expect(module.functions).toHaveLength(1);
});
