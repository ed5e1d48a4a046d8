import { setImmediate } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import type { Client } from '../../api.js';
import { bytesInUse, expectArithmetic, expectValues } from '../expectations.js';
import { A, B, range, sample } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

const REASON = new Error('the caller went away');

type Call = (options: { signal: AbortSignal }) => Promise<unknown>;

/** Every asynchronous method, each on enough data to be in flight when it returns. */
async function everyCall(subject: Subject, client: Client): Promise<Call[]> {
  const host = sample('int32', [2 ** 21]);
  const tensor = await client.tensor(host);
  const buffer = await tensor.toBuffer();
  const calls: Call[] = [
    (options) => client.buffer(2 ** 23, options),
    (options) => client.tensor(host, { ...options, copy: 'if-needed' }),
    (options) => tensor.read(options),
    (options) => tensor.to(client.devices.at(-1) ?? tensor.device, options),
    (options) => tensor.toBuffer(options),
    (options) => buffer.read(options),
    (options) => buffer.toTensor('int32', [2 ** 20], { ...options, byteOffset: 1 }),
  ];
  if (!subject.runsPrograms) return calls;
  const { executable, inputs } = await subject.slowRun(client);
  const saved = await executable.serialize();
  return [
    ...calls,
    (options) => executable.run(inputs, options),
    (options) => subject.arithmetic(client, { ...options, cache: false }),
    (options) => executable.serialize(options),
    (options) => client.loadExecutable(saved, options),
  ];
}

/** "At once" is before the event loop turns, which no result from another thread can beat. */
async function expectAbortedAtOnce(pending: Promise<unknown>): Promise<void> {
  await expect(Promise.race([pending, setImmediate('too late')])).rejects.toBe(REASON);
}

async function expectRecovery(subject: Subject, client: Client, bytes: number): Promise<void> {
  const isBack = (): void => expect(bytesInUse(client)).toBeLessThanOrEqual(bytes);
  await vi.waitFor(isBack, { timeout: 60_000, interval: 5 });
  await expectValues(await client.tensor(A), A.data);
  if (!subject.runsPrograms) return;
  await expectArithmetic(await (await subject.arithmetic(client)).run([A, B]));
}

export const abort: Checks = {
  async beforeTheCall(subject, client) {
    for (const call of await everyCall(subject, client)) {
      await expectAbortedAtOnce(call({ signal: AbortSignal.abort(REASON) }));
    }
  },

  async duringTheCall(subject, client) {
    const calls = await everyCall(subject, client);
    const before = bytesInUse(client);
    for (const call of calls) {
      const controller = new AbortController();
      const pending = call({ signal: controller.signal });
      controller.abort(REASON);
      await expectAbortedAtOnce(pending);
    }
    await expectRecovery(subject, client, before);
  },

  async dropsQueuedRuns(subject, client) {
    const { executable, inputs } = await subject.slowRun(client);
    const controller = new AbortController();
    const pending = range(0, 512).map(() => executable.run(inputs, { signal: controller.signal }));
    const bystander = executable.run(inputs);
    // Each run holds a copy of its input until it ends or is dropped.
    const held = bytesInUse(client);
    controller.abort(REASON);
    await Promise.all(pending.map(expectAbortedAtOnce));
    expect(bytesInUse(client)).toBeLessThan(held / 2);
    (await bystander)[Symbol.dispose]();
    await expectRecovery(subject, client, 0);
  },

  async clientWaitsForAnAbortedRun(subject, client) {
    const { executable, inputs } = await subject.slowRun(client);
    const controller = new AbortController();
    const pending = executable.run(inputs, { signal: controller.signal });
    controller.abort(REASON);
    await expectAbortedAtOnce(pending);
    await client.dispose();
    await expectRecovery(subject, await subject.connect(), 0);
  },
};
