import { createClient, hostTensor } from '@tensorport/core';
import { expectCoded } from '@tensorport/core/conformance';
import { expect } from 'vitest';
import cuda, { compileKernel, type DeviceBuffer, type Scope } from '../src/index.js';
import { failure, int32, TWICE, test } from './programs.js';

const DATA = Int32Array.of(1, 2, 3, 4);
const ONE = { grid: [1], block: 1, sharedMemory: 0 };

test('the options of a client and of compileKernel', async ({ client: _ }) => {
  await expectCoded((given) => createClient(cuda, given), [{ driver: undefined, devices: [0] }]);
  const options = { arch: 'sm_80', flags: ['-DX'], cache: false, nvrtc: undefined };
  await expectCoded(compileKernel, ['', options]);
});

test('the members of a client, also once it is disposed', async ({ client, kernels }) => {
  const { ptx } = await compileKernel(TWICE.source as string);
  const program = { ...TWICE, format: 'ptx', source: ptx, sharedMemory: 0 };
  const options = { device: client.devices[0] };
  for (const _ of ['open', 'disposed']) {
    await expectCoded((...args) => client.scope(...args), [() => {}, options]);
    await expectCoded((...args) => client.scopeSync(...args), [() => {}, options]);
    await expectCoded((...args) => client.loadModule(...args), [{ ptx, cubin: undefined }, {}]);
    await expectCoded((...args) => client.pinned(...args), ['int32', 4, {}]);
    await expectCoded((name) => kernels.kernel(name), ['fill']);
    await expectCoded(
      async (given) => {
        using executable = await client.compile(given);
        (await executable.run([hostTensor('int32', [0], [])]))[Symbol.dispose]();
      },
      [program],
    );
    await client.dispose();
  }
  expect(() => client.devices[0]?.memoryInfo()).toThrow(failure('DISPOSED'));
});

test('the members of a scope and of what it makes', async ({ double, client, kernels }) => {
  double.setDelay(0);
  const [ended, disposed] = await client.scope(
    (scope) => [scope, scope.from('int32', DATA)] as const,
  );
  // The double's second device is another GPU.
  const elsewhere = await client.scope(
    (scope) => [scope.keep(scope.from('int32', DATA)), scope.record()],
    { device: client.devices[1] },
  );
  const tensor = await client.tensor(hostTensor('int32', [4], DATA));
  const more = [ended, disposed, ...elsewhere, tensor];
  await client.scope(async (scope) => {
    const [buffer, event] = [scope.from('int32', DATA), scope.record()];
    const ofScope = (name: keyof Scope, ...args: unknown[]) =>
      expectCoded((...given) => scope[name](...given), args, more);
    await ofScope('allocate', 'int32', 4);
    await ofScope('from', 'int32', DATA);
    // With a count of 0 it writes nothing, whichever pointer it gets.
    await expectCoded(
      (kernel, geometry, out, value) => scope.launch(kernel, geometry, [out, int32(0), value]),
      [kernels.kernel('fill'), ONE, buffer, int32(0)],
      more,
    );
    await ofScope('wait', event);
    await ofScope('synchronize', {});
    await ofScope('keep', buffer);
    await expectCoded((...args) => event.millisecondsSince(...args), [event, {}], more);

    const ofBuffer = (name: keyof DeviceBuffer, ...args: unknown[]) => {
      const fresh = () => {
        const made = scope.allocate('int32', 8);
        made.extend(DATA);
        return made;
      };
      return expectCoded((...given) => fresh()[name](...given), args, more);
    };
    await ofBuffer('extend', buffer, 0, 2);
    await ofBuffer('splitOff', 2);
    await ofBuffer('setLength', 2);
    await ofBuffer('toTensor', [2, 2]);
    for (const name of ['read', 'readSync'] as const) {
      await ofBuffer(name, { into: new Int32Array(2), offset: 1, length: 2 });
    }
    expect(await buffer.read()).toEqual(DATA);
  });
});

test('a getter cannot mix one launch with another', ({ client, kernels }) =>
  client.scope((scope) => {
    const out = scope.allocate('int32', 1);
    const launch = (value) => scope.launch(kernels.kernel('fill'), ONE, [out, int32(1), value]);
    const meddler = {
      dtype: 'int32',
      get value() {
        launch(int32(1));
        return 2;
      },
    };
    expect(() => launch(meddler)).toThrow(failure('INVALID_ARGUMENT', /began another/));
    launch(int32(3));
    out.markInitialized();
    expect(out.readSync()).toEqual(Int32Array.of(3));
  }));
