// Memory that passes the limit only in sum. The limit is small, so the system would grant it all.

import { once } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { createClient } from '@tensorport/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import pjrt from '../src/index.js';
import { floats, NEGATE, stablehlo } from './programs.js';

const MIB = 2 ** 20;
const OUT_OF_MEMORY = { code: 'OUT_OF_MEMORY', message: expect.stringContaining('are in use') };

async function open(mebibytes = 64) {
  const limit = vi.spyOn(process, 'constrainedMemory').mockReturnValue(mebibytes * MIB);
  const client = await createClient(pjrt).finally(() => limit.mockRestore());
  onTestFinished(() => client.dispose());
  return client;
}

const vector = (mebibytes) => `tensor<${(mebibytes * MIB) / 4}xf32>`;
const zeros = (mebibytes) => {
  const data = new Float32Array((mebibytes * MIB) / 4);
  return { dtype: 'float32', shape: [data.length], data };
};

const filling = (mebibytes) =>
  stablehlo(`func.func @main(%x: tensor<f32>) -> ${vector(mebibytes)} {
    %y = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> ${vector(mebibytes)}
    return %y : ${vector(mebibytes)}
  }`);

/** Gives back its input, by way of a temporary that the compiler cannot do without. */
const spreading = (mebibytes) =>
  stablehlo(`func.func @main(%x: tensor<f32>, %at: tensor<i32>) -> tensor<1xf32> {
    %wide = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> ${vector(mebibytes)}
    %one = stablehlo.constant dense<1> : tensor<i32>
    %kept:2 = stablehlo.while(%all = %wide, %step = %at) : ${vector(mebibytes)}, tensor<i32>
    cond {
      %goes = stablehlo.compare LT, %step, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %goes : tensor<i1>
    } do {
      %next = stablehlo.add %step, %one : tensor<i32>
      %larger = stablehlo.abs %all : ${vector(mebibytes)}
      stablehlo.return %larger, %next : ${vector(mebibytes)}, tensor<i32>
    }
    %y = stablehlo.dynamic_slice %kept#0, %at, sizes = [1]
      : (${vector(mebibytes)}, tensor<i32>) -> tensor<1xf32>
    return %y : tensor<1xf32>
  }`);
const AT = { dtype: 'int32', shape: [], data: new Int32Array(1) };

test('tensors count together, across clients, each against the limit at its opening', async () => {
  const [small, other, large] = [await open(), await open(), await open(128)];
  const first = await small.tensor(zeros(40));
  await expect(other.tensor(zeros(40))).rejects.toMatchObject(OUT_OF_MEMORY);
  await expect(other.tensor(zeros(40), { copy: 'if-needed' })).rejects.toMatchObject(OUT_OF_MEMORY);
  await expect(other.buffer(40 * MIB)).rejects.toMatchObject(OUT_OF_MEMORY);
  (await large.tensor(zeros(40))).dispose();
  first.dispose();
  expect((await other.tensor(zeros(40))).shape).toEqual([10 * MIB]);
});

test('memory that is shared counts once, until its last holder goes', async () => {
  const [client, other] = [await open(), await open()];
  const tensor = await client.tensor(zeros(40));
  const views = [tensor, await tensor.toBuffer(), await tensor.to(other.devices[0])];
  (await client.tensor(zeros(20))).dispose();
  for (const view of views) {
    await expect(client.tensor(zeros(40))).rejects.toMatchObject(OUT_OF_MEMORY);
    view.dispose();
  }
  await client.tensor(zeros(40));
});

test('outputs, temporaries and reads need room beside the tensors', async () => {
  const client = await open();
  const [fill, spread] = [await client.compile(filling(30)), await client.compile(spreading(30))];
  const held = await client.tensor(zeros(40));
  const x = floats([], [3]);
  const attempts = [fill.run([x]), spread.run([x, AT]), fill.runAcross([[x]]), held.read()];
  for (const { reason } of await Promise.allSettled(attempts)) {
    expect(reason).toMatchObject(OUT_OF_MEMORY);
  }
  expect(() => fill.runSync([x])).toThrow(expect.objectContaining(OUT_OF_MEMORY));
  expect(() => held.readSync()).toThrow(expect.objectContaining(OUT_OF_MEMORY));
  await held.read({ into: zeros(40).data });
  held.dispose();
  expect([...(await (await spread.run([x, AT]))[0].read())]).toEqual([3]);
});

test('an output that takes the place of a donated input needs no room', async () => {
  const client = await open();
  const source = `func.func @main(%x: ${vector(40)}) -> ${vector(40)} {
    %y = stablehlo.negate %x : ${vector(40)}
    return %y : ${vector(40)}
  }`;
  const negate = await client.compile(stablehlo(source), { donatable: [0] });
  const x = await client.tensor(zeros(40));
  const [y] = await negate.run([x], { donate: [x] });
  expect([...(await y.read({ length: 1 }))]).toEqual([-0]);
});

test('runs that do not fit together take turns, in order, and leave room for their reads', async () => {
  const clients = [await open(), await open()];
  const executables = await Promise.all(clients.map((client) => client.compile(filling(24))));
  const inUse = () => clients.reduce((sum, c) => sum + c.devices[0].memoryStats().bytesInUse, 0);
  const order = [];
  let peak = 0;
  const serve = async (at) => {
    using outputs = await executables[at < 4 ? 0 : 1].run([floats([], [at])]);
    peak = Math.max(peak, inUse());
    order.push(at);
    const last = (await outputs[0].read()).at(-1);
    await setTimeout(at % 2 ? 30 : 0);
    return last;
  };
  const all = [0, 1, 2, 3, 4, 5, 6, 7];
  expect(await Promise.all(all.map(serve))).toEqual(all);
  expect(order.filter((at) => at < 4)).toEqual([0, 1, 2, 3]);
  expect(order.filter((at) => at >= 4)).toEqual([4, 5, 6, 7]);
  expect(peak).toBeLessThanOrEqual(64 * MIB);
});

test('a stream of small runs does not starve a large one', async () => {
  const client = await open();
  const [small, large] = [await client.compile(spreading(8)), await client.compile(spreading(60))];
  let isDone = false;
  const streams = [1, 2, 3, 4].map(async (x) => {
    while (!isDone) (await small.run([floats([], [x]), AT]))[Symbol.dispose]();
  });
  const [y] = await large.run([floats([], [7]), AT]).finally(() => {
    isDone = true;
  });
  await Promise.all(streams);
  expect([...(await y.read())]).toEqual([7]);
});

test('a run that waits can be aborted, and lets by a run that its memory waits for', async () => {
  const client = await open();
  const [fill, negate] = [await client.compile(filling(40)), await client.compile(NEGATE)];
  const held = await fill.run([floats([], [1])]);
  const controller = new AbortController();
  const aborted = fill.run([floats([], [2])], controller);
  const waiting = [3, 4].map((x) => fill.run([floats([], [x])]));
  await setImmediate();
  controller.abort('no longer');
  await expect(aborted).rejects.toBe('no longer');
  await negate.run([floats([2], [1, 2])]);
  held[Symbol.dispose]();
  for (const [at, run] of waiting.entries()) {
    using outputs = await run;
    expect([...(await outputs[0].read({ length: 1 }))]).toEqual([3 + at]);
  }
});

test('what was never disposed is collected before anything is refused', async () => {
  const client = await open();
  const host = zeros(24);
  const fill = await client.compile(filling(24));
  const forget = async (work) => void (await work());
  for (let round = 0; round < 5; round++) await forget(() => client.tensor(host));
  for (let round = 0; round < 5; round++) await forget(() => fill.run([floats([], [1])]));
  using tensor = await client.tensor(host);
  for (let round = 0; round < 5; round++) await forget(() => tensor.read());
  expect(client.devices[0].memoryStats().peakBytesInUse).toBeLessThanOrEqual(64 * MIB);
});

test("a worker's tensors count until it ends", async () => {
  const client = await open();
  const source = `
    const { parentPort } = require('node:worker_threads');
    require('@tensorport/core').createClient(require('@tensorport/pjrt')).then(async (client) => {
      globalThis.kept = await client.buffer(${40 * MIB});
      parentPort.on('message', () => {}).postMessage('held');
    });`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  await expect(client.tensor(zeros(40))).rejects.toMatchObject(OUT_OF_MEMORY);
  await worker.terminate();
  await client.buffer(40 * MIB);
});
