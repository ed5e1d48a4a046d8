import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildRendezvousPlugin } from '@tensorport/rendezvous-plugin';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { InMemoryStore, type KeyValueStore, type PjrtClientOptions } from '../src/index.js';
import { connect, floats, NEGATE } from './programs.js';

const { path: plugin, remove } = await buildRendezvousPlugin();
afterAll(remove);

const never = () => new Promise<never>(() => {});

function joinJob(store: KeyValueStore, id: number, options: PjrtClientOptions = {}) {
  const createOptions = {
    num_nodes: 2,
    node_id: id,
    greeting: `é\0${id}`,
    ...options.createOptions,
  };
  return connect({ plugin, store, ...options, createOptions });
}

test('two clients of one process meet, and one that waits holds up no other', async () => {
  const before = { ...process.env };
  const store = new InMemoryStore();
  const get = vi.spyOn(store, 'get');
  const first = joinJob(store, 0, { threads: 1 });
  await expect.poll(() => get.mock.calls.length, { timeout: 10_000 }).toBe(2);
  await connect();
  const clients = await Promise.all([first, joinJob(store, 1, { threads: 2 })]);
  expect(clients.map(({ platformVersion }) => platformVersion)).toEqual([
    'none|é\x000|é\x001|é\x000',
    'none|é\x000|é\x001|é\x001',
  ]);
  const key = Buffer.from('node\0\xff1', 'latin1');
  expect(store.tryGet(key)).toEqual(Uint8Array.of(0xc3, 0xa9, 0, 0x31));
  expect({ ...process.env }).toEqual(before);
});

describe.for(['get', 'tryGet', 'put'] as const)("creation fails when the store's %s", (method) => {
  const failWith = (replacement: () => unknown) => {
    const store = Object.assign(new InMemoryStore(), { [method]: replacement });
    const options = { storeTimeoutMs: 10, createOptions: { timeout_ms: 10 } };
    return joinJob(store, 0, options).catch((error) => error);
  };
  const cause = new Error('the line is down');

  test.for([
    [
      'throws',
      () => {
        throw cause;
      },
    ],
    ['rejects', () => Promise.reject(cause)],
  ] as const)('%s', async ([, replacement]) => {
    const error = await failWith(replacement);
    expect(error).toMatchObject({ code: 'DEVICE_ERROR', message: expect.stringContaining(method) });
    expect(error.cause).toBe(cause);
  });

  test('never answers', async () => {
    expect(await failWith(never)).toMatchObject({
      code: 'DEVICE_ERROR',
      cause: { name: 'TimeoutError' },
    });
  });
});

test('a peer that never comes, or an answer that is not bytes, fails creation', async () => {
  await expect(
    joinJob(new InMemoryStore(), 0, { createOptions: { timeout_ms: 10 } }),
  ).rejects.toMatchObject({ cause: { code: 'NOT_FOUND' } });
  const store = Object.assign(new InMemoryStore(), { get: () => 'text' });
  await expect(joinJob(store, 0)).rejects.toMatchObject({ cause: { code: 'INVALID_ARGUMENT' } });
});

test("an abort ends the store's wait", async () => {
  const [store, controller] = [new InMemoryStore(), new AbortController()];
  const get = vi.spyOn(store, 'get').mockImplementation(never);
  const creation = joinJob(store, 0, { signal: controller.signal });
  await expect.poll(() => get.mock.calls.length, { timeout: 10_000 }).toBe(2);
  controller.abort('enough');
  await expect(creation).rejects.toBe('enough');
  await expect.poll(() => get.mock.calls.every(([, , signal]) => signal?.aborted)).toBe(true);
});

test('a run may use the store, and runSync fails where it would deadlock', async () => {
  const store = new InMemoryStore();
  const client = await connect({ plugin, store, createOptions: { run_key: 'go' } });
  const executable = await client.compile(NEGATE);
  const input = floats([2], [1, -2]);
  const running = executable.run([input]);
  store.put(Buffer.from('go'), new Uint8Array());
  expect(await (await running)[0].read()).toEqual(Float32Array.of(-1, 2));
  expect(() => executable.runSync([input])).toThrow('while runSync blocks the event loop');
  expect(await executable.run([input])).toHaveLength(1);
});

test('dispose ends a wait that has no time limit', async () => {
  const store = new InMemoryStore();
  const get = vi.spyOn(store, 'get');
  const createOptions = { watch_key: 'never', timeout_ms: -1 };
  const client = await connect({ plugin, store, createOptions });
  await expect.poll(() => get.mock.calls.length).toBe(1);
  await client.dispose();
  await expect(get.mock.results[0].value).rejects.toMatchObject({ code: 'DISPOSED' });
});

test.for(['idle', 'exit', 'worker'])(
  'a waiting plugin lets the process end: %s',
  async (ending) => {
    const script = join(import.meta.dirname, 'fixtures/leave-store-waiting.mjs');
    const output = await promisify(execFile)(process.execPath, [script, plugin, ending], {
      timeout: 20_000,
    });
    expect(output).toEqual({ stdout: '', stderr: '' });
  },
);

describe('a plugin other than the CPU one', () => {
  test('gets each option with its type', async () => {
    const createOptions = {
      a: 'x',
      b: 3,
      c: 2n ** 62n + 1n,
      d: [1, -2n],
      e: 0.5,
      f: { float: 2 },
      g: true,
      h: undefined,
    };
    // The numbers after the colons are those of PJRT_NamedValue_Type.
    expect((await connect({ plugin, createOptions })).platformVersion).toBe(
      'a:0=x b:1=3 c:1=4611686018427387905 cpu_device_count:1=1 d:2=1;-2; e:3=0.500000 f:3=2.000000 g:4=true ',
    );
  });

  test('starts without optional functions, and gives live statistics', async () => {
    const {
      topology,
      devices: [device],
    } = await connect({ plugin });
    expect([topology, device.localHardwareId]).toEqual([undefined, undefined]);
    const { runtime, bytesLimit } = device.memoryStats();
    expect(bytesLimit).toBe(4096);
    expect(device.memoryStats().runtime).toEqual({
      bytesInUse: Number(runtime?.bytesInUse) + 1,
      bytesLimit,
    });
  });
});
