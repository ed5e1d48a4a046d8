import { expect } from 'vitest';
import type { Client } from '../../api.js';
import { collectGarbage, collectUntil } from '../collect.js';
import { bytesInUse, expectArithmetic, expectValues } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

/** One of everything that holds native memory. */
async function makeEverything(subject: Subject, client: Client): Promise<unknown[]> {
  const b = await client.tensor(B);
  const executable = subject.runsPrograms
    ? await subject.arithmetic(client, { constants: [b] })
    : undefined;
  return [b, b.clone(), await b.toBuffer(), executable, await executable?.run([A])];
}

export const garbage: Checks = {
  async forgottenObjectsAreFreed(subject, client) {
    await makeEverything(subject, client).then(() => {});
    expect(await collectUntil(() => bytesInUse(client) === 0)).toBe(true);
  },

  async forgottenClientIsFreed(subject) {
    const forgotten = await subject.connect().then(async (client) => {
      // An app that keeps things by client makes this cycle.
      Object.assign(client, { kept: await makeEverything(subject, client) });
      return new WeakRef(client);
    });
    expect(await collectUntil(() => forgotten.deref() === undefined)).toBe(true);
  },

  async childKeepsItsClient(subject) {
    const tensor = await subject.connect().then((client) => client.tensor(A));
    const executable = subject.runsPrograms
      ? await subject.connect().then((client) => subject.arithmetic(client))
      : undefined;
    await collectGarbage();
    await collectGarbage();
    await expectValues(tensor, A.data);
    if (executable) await expectArithmetic(await executable.run([A, B]));
  },

  async workInFlightKeepsItsClient(subject) {
    const outputs = subject.connect().then(async (client) => {
      const { executable, inputs } = await subject.slowRun(client);
      return [1, 2, 3].map(() => executable.run(inputs));
    });
    const pending = Promise.all(await outputs);
    await collectGarbage();
    await collectGarbage();
    for (const [output] of await pending) await expect(output?.read()).resolves.toBeDefined();
  },
};
