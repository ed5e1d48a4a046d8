import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { range } from '../samples.js';
import type { Checks } from '../subject.js';

/** Work that is over sooner than this cannot be said to block. */
const BRIEF_MILLISECONDS = 15;
const LARGE_BYTES = 2 ** 27;

/** Whether timers fired all through `work`: no gap between them took half of its time. */
async function timersFireDuring(work: () => Promise<unknown>): Promise<boolean> {
  const start = performance.now();
  let last = start;
  let longestGap = 0;
  const tick = (): void => {
    longestGap = Math.max(longestGap, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  try {
    const result = (await work()) as Partial<Disposable>;
    tick();
    result[Symbol.dispose]?.();
  } finally {
    clearInterval(timer);
  }
  return longestGap < Math.max(BRIEF_MILLISECONDS, (last - start) / 2);
}

/** A busy machine can stall any one attempt, but work that blocks stalls them all. */
async function expectLoopFree(work: () => Promise<unknown>): Promise<void> {
  for (const _ of range(0, 10)) if (await timersFireDuring(work)) return;
  expect.fail('No timer fired for most of the call, in each of ten attempts.');
}

export const eventLoop: Checks = {
  timersFireDuringCompile: (subject, client) =>
    expectLoopFree(() => client.compile(subject.programs.slow, { cache: false })),

  async timersFireDuringLoad(subject, client) {
    const saved = await (await client.compile(subject.programs.slow)).serialize();
    await expectLoopFree(() => client.loadExecutable(saved));
  },

  async timersFireDuringRun(subject, client) {
    const { executable, inputs } = await subject.slowRun(client);
    await expectLoopFree(async () => {
      const outputs = await executable.run(inputs);
      await outputs[0]?.read();
      return outputs;
    });
  },

  async timersFireDuringLargeCopies(_, client) {
    const bytes = new Uint8Array(LARGE_BYTES).fill(1);
    await expectLoopFree(() => client.buffer(LARGE_BYTES));
    await expectLoopFree(() => client.buffer(bytes, { copy: 'if-needed' }));
    const buffer = await client.buffer(bytes);
    await expectLoopFree(() => buffer.read());
    await expectLoopFree(() => buffer.read({ into: new Uint8Array(LARGE_BYTES) }));
  },

  async filesAreReadWhileRunsWait(subject, client) {
    const { executable, inputs } = await subject.slowRun(client);
    const path = join(subject.folder, 'file');
    await writeFile(path, 'contents');
    const controller = new AbortController();
    let finished = 0;
    const pending = range(0, 64).map(async () => {
      await executable.run(inputs, { signal: controller.signal });
      finished++;
    });
    await readFile(path);
    const finishedFirst = finished;
    controller.abort();
    await Promise.allSettled(pending);
    expect(finishedFirst).toBeLessThan(16);
  },
};
