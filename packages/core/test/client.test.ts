import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createClient, hostTensor } from '@tensorport/core';
import { acceptInputs, DriverClient, viewOf } from '@tensorport/core/backend';
import { expect, test, vi } from 'vitest';
import heap, { createDriver, programs } from './fixtures/heap-backend.js';
import { scratchFolder } from './scratch.js';

const floats = (...values) => hostTensor('float32', [values.length], values);

test('a forgotten client that holds its own children is torn down in order', async () => {
  setFlagsFromString('--expose-gc');
  let disposals = 0;
  // The driver first checks that everything was released. A failure must not end the process.
  const onDispose = () => {
    disposals++;
    throw new Error('nobody hears this');
  };
  await createClient(heap, { onDispose }).then(async (client) => {
    client.weights = await client.tensor(floats(1));
    client.model = await client.compile(programs.sumAndDifference([1]), {
      constants: [client.weights],
    });
  });
  const isTornDown = () => {
    runInNewContext('gc')();
    expect(disposals).toBe(1);
  };
  await vi.waitFor(isTornDown, { timeout: 30_000 });
});

test('an executable that the cache loads for an aborted compile is released', async () => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', scratchFolder());
  const controller = new AbortController();
  const driver = createDriver();
  const { load } = driver.compiler;
  driver.compiler.load = (...args) => {
    controller.abort('stop');
    return load(...args);
  };
  const client = new DriverClient(driver);
  await client.compile(programs.slow);
  await expect(client.compile(programs.slow, { signal: controller.signal })).rejects.toBe('stop');
  await expect(client.dispose()).resolves.toBeUndefined();
});

test('a run may reuse host inputs and what is donated, and nothing else', async () => {
  const driver = createDriver();
  const { compile } = driver.compiler;
  const runSync = vi.fn();
  driver.compiler.compile = async (...args) => {
    const executable = await compile(...args);
    return { ...executable, runSync: runSync.mockImplementation(executable.runSync) };
  };
  await using client = new DriverClient(driver);
  const executable = await client.compile(programs.sumAndDifference([1]));
  const [a, b] = [await client.tensor(floats(1)), await client.tensor(floats(2))];
  executable.runSync([a, floats(2)]);
  executable.runSync([a, b], { donate: [a] });
  expect(runSync.mock.calls.map(([{ reusable }]) => reusable)).toEqual([[1], [0]]);
});

test('sizes that share a name must agree, and outputs have their actual shapes', async () => {
  await using client = await createClient(heap);
  const executable = await client.compile(programs.sumAndDifference(['n']));
  expect((await executable.run([floats(1, 2), floats(3, 4)]))[0].shape).toEqual([2]);
  await expect(executable.run([floats(1, 2), floats(3)])).rejects.toThrow(
    'the size n is 2 in input "a", but 1 in input "b"',
  );
});

test('bits after the last narrow element never show', async () => {
  await using client = await createClient(heap);
  const tensor = await client.tensor({ dtype: 'int4', shape: [1], data: Uint8Array.of(0xf3) });
  expect([...(await tensor.read()), ...(await (await tensor.toBuffer()).read())]).toEqual([3, 3]);
});

test('a view stays within its storage', async () => {
  await using client = await createClient(heap);
  const tensor = await client.tensor(floats(1, 2));
  for (const shape of [[3], [], [1, 1]]) expect(() => viewOf(tensor, shape)).toThrow('within [2]');
});

test('acceptInputs gives handles of its own', async () => {
  await using client = await createClient(heap);
  const spec = { name: 'x', dtype: 'float32', shape: ['n'] };
  const [tensor, host] = [await client.tensor(floats(1)), floats(2, 3)];
  const accepted = acceptInputs(client, [spec, spec], [tensor, host]);
  tensor.dispose();
  host.data.fill(0);
  expect(accepted.map((input) => [...input.readSync()])).toEqual([[1], [2, 3]]);
});

test('a driver with no device is refused and disposed', async () => {
  const onDispose = vi.fn();
  const driver = { ...createDriver({ onDispose }), devices: [] };
  expect(() => new DriverClient(driver)).toThrow('NO_DEVICE: heap found no device.');
  await vi.waitFor(() => expect(onDispose).toHaveBeenCalledOnce());
});
