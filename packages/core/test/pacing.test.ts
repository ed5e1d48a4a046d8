import { setImmediate as nextTurn } from 'node:timers/promises';
import { createClient } from '@tensorport/core';
import { DriverClient, inSlices, paced } from '@tensorport/core/backend';
import { expect, onTestFinished, test } from 'vitest';
import heap, { createDriver } from './fixtures/heap-backend.js';

/** Takes a millisecond or more, so a busy machine only lowers how many fit in a turn. */
function spin() {
  for (const start = performance.now(); performance.now() - start < 1; );
}

/** The most calls of `step` that `work` makes between two turns of the event loop. */
async function mostStepsInATurn(work) {
  let steps = 0;
  let most = 0;
  const turn = () => {
    steps = 0;
    watch = setImmediate(turn);
  };
  let watch = setImmediate(turn);
  onTestFinished(() => clearImmediate(watch));
  await work(() => {
    spin();
    most = Math.max(most, ++steps);
  });
  return most;
}

const hundred = Array.from({ length: 100 });

test.each([
  ['one long job', (step) => paced(inSlices(100, 1, step))],
  ['jobs side by side', (step) => Promise.all(hundred.map(() => paced(inSlices(2, 1, step))))],
  [
    'short jobs in a row',
    async (step) => {
      for (const _ of hundred) await paced({ next: () => ({ done: true, value: step() }) });
    },
  ],
])('the event loop turns during %s', async (_, work) => {
  expect(await mostStepsInATurn(work)).toBeLessThan(12);
});

test('the event loop turns during many middling uploads and reads', async () => {
  const most = await mostStepsInATurn(async (step) => {
    const driver = createDriver();
    for (const name of ['upload', 'allocate', 'downloadSync']) {
      const method = driver.memory[name];
      driver.memory[name] = (...args) => {
        step();
        return method(...args);
      };
    }
    await using client = new DriverClient(driver);
    const bytes = new Uint8Array(2 ** 16);
    const buffers = hundred.map(() => client.buffer(bytes, { copy: 'if-needed' }));
    await Promise.all((await Promise.all(buffers)).map((buffer) => buffer.read()));
  });
  expect(most).toBeLessThan(12);
});

test('a short job does not wait for a long one to end', async () => {
  const ended = [];
  await Promise.all([200, 2].map((n) => paced(inSlices(n, 1, spin)).then(() => ended.push(n))));
  expect(ended).toEqual([2, 200]);
});

test('an abort stops the steps, lets them clean up, and holds no other job back', async () => {
  const controller = new AbortController();
  let isCleanedUp = false;
  function* endless() {
    try {
      for (;;) yield spin();
    } finally {
      isCleanedUp = true;
    }
  }
  const aborted = paced(endless(), controller.signal);
  const other = paced(inSlices(20, 1, spin));
  await nextTurn();
  controller.abort('stop');
  await expect(aborted).rejects.toBe('stop');
  expect(isCleanedUp).toBe(true);
  await other;
});

test("an aborted read leaves the caller's array alone from then on", async () => {
  const client = await createClient(heap, { acceleratorFirst: true });
  const controller = new AbortController();
  const into = new Uint8Array(8).fill(1);
  const reading = (await client.buffer(8)).read({ into, signal: controller.signal });
  controller.abort('stop');
  await expect(reading).rejects.toBe('stop');
  await client.dispose();
  expect(into).toEqual(new Uint8Array(8).fill(1));
});
