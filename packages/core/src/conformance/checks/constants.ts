import { expect } from 'vitest';
import { bytesInUse, expectArithmetic, expectError, expectValues } from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks } from '../subject.js';

export const constants: Checks = {
  async areKeptByTheExecutable(subject, client) {
    const b = await client.tensor(B);
    const compiling = subject.arithmetic(client, { constants: [b], donatable: [0] });
    b.dispose();
    const executable = await compiling;
    expect(executable.inputs).toHaveLength(1);
    for (const outputs of [await executable.run([A]), executable.runSync([A])]) {
      await expectArithmetic(outputs);
      outputs[Symbol.dispose]();
    }
    executable.dispose();
    expect(bytesInUse(client)).toBe(0);
  },

  async mayBeAllTheParameters(subject, client) {
    const both = [await client.tensor(A), await client.tensor(B)];
    await expectArithmetic(await (await subject.arithmetic(client, { constants: both })).run([]));
  },

  async areNeverTakenFromTheCache(subject, client) {
    await subject.arithmetic(client, { constants: [await client.tensor(A)] });
    const second = await subject.arithmetic(client, { constants: [await client.tensor(B)] });
    await expectArithmetic(await second.run([A]));
  },

  async areGivenAgainAtLoad(subject, client) {
    const first = await subject.arithmetic(client, { constants: [await client.tensor(A)] });
    const b = await client.tensor(B);
    const loaded = await client.loadExecutable(await first.serialize(), { constants: [b] });
    await expectArithmetic(await loaded.run([A]));
  },

  async surviveBeingDonated(subject, client) {
    const b = await client.tensor(B);
    const executable = await subject.arithmetic(client, { constants: [b], donatable: [0] });
    await expectValues((await executable.run([b], { donate: [b] }))[0], [2, 4, 6, 8]);
    await expectArithmetic(await executable.run([A]));
  },

  async foreignIsRefused(subject, client) {
    const constants = [await (await subject.connect()).tensor(B)];
    await expectError(subject.arithmetic(client, { constants }), 'INVALID_ARGUMENT');
  },

  async mustFit(subject, client) {
    const b = await client.tensor(B);
    const integers = await client.tensor(sample('int32', [4]));
    for (const given of [[integers], [b, b, b]]) {
      await expectError(subject.arithmetic(client, { constants: given }), 'INVALID_ARGUMENT');
    }
    b.dispose();
    integers.dispose();
    expect(bytesInUse(client)).toBe(0);
  },
};
