import { expect } from 'vitest';
import { failure, int32, test } from './programs.js';

const FOUR = { grid: 1, block: 4 };

test('a device describes itself', ({ client: { devices } }) => {
  const { free, total } = devices[0]?.memoryInfo() ?? expect.unreachable();
  expect(free).toBeGreaterThan(0);
  expect(free).toBeLessThanOrEqual(total);
  expect(devices[0]?.name).toMatch(/\w/);
  expect(devices[0]?.computeCapability.major).toBeGreaterThanOrEqual(7);
});

test('a scope frees all but what it keeps', async ({ client }) => {
  const [scope, kept] = await client.scope((scope) => {
    scope.allocate('int32', 100).toTensor();
    expect(scope.allocate('int32', 100).scope).toBe(scope);
    return [scope, scope.keep(scope.from('int32', Int32Array.of(1, 2)))] as const;
  });
  expect(kept.device.memoryStats().bytesInUse).toBe(8);
  expect(kept.scope).toBeUndefined();
  expect([...(await kept.splitOff(1).read())]).toEqual([2]);
  expect(() => scope.allocate('int32', 1)).toThrow(failure('DISPOSED', /scope has ended/));
});

test('a scope that throws frees everything', async ({ client }) => {
  const failing = client.scope((scope) => {
    scope.keep(scope.from('int32', new Int32Array(100)));
    throw new Error('mine');
  });
  await expect(failing).rejects.toThrow('mine');
  expect(client.devices[0]?.memoryStats().bytesInUse).toBe(0);
});

test('the blocking form gives its result, and refuses a promise', ({ client }) => {
  const data = Int32Array.of(4, 5);
  expect(client.scopeSync((scope) => scope.from('int32', data).readSync())).toEqual(data);
  expect(() => client.scopeSync(async () => {})).toThrow(/returned a promise/);
});

test('another scope sees a buffer in order, even as it is freed', ({ client, kernels }) =>
  client.scope(async (first) => {
    const source = first.allocate('int32', 4);
    first.launch(kernels.kernel('fill'), FOUR, [source, int32(4), int32(1)]);
    const scaled = await client.scope((second) => {
      const out = second.allocate('float32', 4);
      second.launch(kernels.kernel('scale'), FOUR, [source, out, { dtype: 'float32', value: 0.5 }]);
      first.launch(kernels.kernel('fill'), FOUR, [source, int32(4), int32(100)]);
      source.dispose();
      kernels.dispose();
      out.markInitialized();
      return out.read();
    });
    expect([...scaled]).toEqual([0.5, 1, 1.5, 2]);
  }));

test('events order scopes and time their work', ({ client, kernels }) =>
  client.scope(async (first) => {
    const buffer = first.allocate('int32', 4);
    const start = first.record();
    first.launch(kernels.kernel('fill'), FOUR, [buffer, int32(4), int32(0)]);
    const filled = first.record();
    await client.scope(async (second) => {
      second.wait(filled);
      const end = second.record();
      expect(await end.millisecondsSince(filled)).toBeGreaterThanOrEqual(0);
      expect(await filled.millisecondsSince(start)).toBeGreaterThan(0);
    });
  }));

test('an event may be disposed while many wait for it', ({ client }) =>
  client.scope(async (scope) => {
    const event = scope.record();
    const waits = Array.from({ length: 40 }, () => event.millisecondsSince(event));
    event.dispose();
    expect(await Promise.all(waits)).toEqual(Array(40).fill(0));
  }));

test('disposing a client finishes its scopes', async ({ client }) => {
  const result = client.scope(async (scope) => {
    await scope.synchronize();
    return scope.from('int32', Int32Array.of(9)).read();
  });
  await client.dispose();
  expect([...(await result)]).toEqual([9]);
  expect(() => client.scopeSync(() => {})).toThrow(failure('DISPOSED'));
});

test('a launch is checked against the kernel and the device', ({ client, kernels }) =>
  client.scope((scope) => {
    const out = scope.allocate('int32', 4);
    const good = [out, int32(4), int32(0)];
    for (const [geometry, args, message] of [
      [FOUR, [out], /takes 3 arguments/],
      [FOUR, [out, 4, int32(0)], /argument 1 of fill must be a DeviceBuffer/],
      [FOUR, [out, { dtype: 'float32', value: 4 }, int32(0)], /32-bit integer, but is float32/],
      [FOUR, [out, out, int32(0)], /but is a pointer/],
      [FOUR, [out, int32(2 ** 31), int32(0)], /that int32 holds/],
      [{ grid: [1, 65_536], block: 1 }, good, /grid must be/],
      [{ grid: 1, block: [1024, 2] }, good, /threads in all/],
      [{ ...FOUR, sharedMemory: 2 ** 20 }, good, /sharedMemory must be/],
    ] as const) {
      const launch = () => scope.launch(kernels.kernel('fill'), geometry, args as never);
      expect(launch).toThrow(failure('INVALID_ARGUMENT', message));
    }
    expect(() => kernels.kernel('fil')).toThrow(failure('NOT_FOUND', /fill/));
  }));
