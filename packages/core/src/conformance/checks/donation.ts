import { expect } from 'vitest';
import type { Tensor } from '../../api.js';
import { bytesInUse, expectArithmetic, expectError, expectValues } from '../expectations.js';
import { A, B, range } from '../samples.js';
import type { Checks } from '../subject.js';

export const donation: Checks = {
  async disposesFromTheCallOn(subject, client) {
    for (const donatable of [undefined, [0]]) {
      const executable = await subject.arithmetic(client, { donatable });
      const a = await client.tensor(A);
      const outputs = executable.run([a, B], { donate: [a] });
      await expectError(() => a.readSync(), 'DISPOSED');
      await expectArithmetic(await outputs);
      await expectError(executable.run([a, B], { donate: [a] }), 'DISPOSED');
    }
  },

  async disposesEvenIfTheRunFails(subject, client) {
    const executable = await subject.arithmetic(client);
    const [a, b, c] = [await client.tensor(A), await client.tensor(A), await client.tensor(A)];
    await expectError(executable.run([a], { donate: [a] }), 'INVALID_ARGUMENT');
    await expectError(() => executable.runSync([b], { donate: [b] }), 'INVALID_ARGUMENT');
    const signal = AbortSignal.abort('stop');
    await expect(executable.run([c, B], { donate: [c], signal })).rejects.toBe('stop');
    expect(bytesInUse(client)).toBe(0);
  },

  async refusesStrangersAndRepeats(subject, client) {
    const executable = await subject.arithmetic(client);
    const [a, b] = [await client.tensor(A), await client.tensor(B)];
    await expectError(executable.run([A, B], { donate: [a] }), 'INVALID_ARGUMENT', /not one of/);
    await expectError(executable.run([A, b], { donate: [b, b] }), 'INVALID_ARGUMENT', /twice/);
  },

  async sparesWhatSharesTheMemory(subject, client) {
    const executable = await subject.arithmetic(client, { donatable: [0] });
    const other = await subject.connect();
    const sharers: ((tensor: Tensor) => Tensor | Promise<Tensor>)[] = [
      (tensor) => tensor.clone(),
      async (tensor) => (await tensor.toBuffer()).toTensor('float32', [4]),
      (tensor) => tensor.to(other.devices[0] ?? tensor.device),
    ];
    for (const share of sharers) {
      const a = await client.tensor(A);
      const sharer = await share(a);
      await expectArithmetic(await executable.run([a, B], { donate: [a] }));
      await expectValues(sharer, A.data);
    }
    const lender = await (await client.tensor(A)).toBuffer();
    const borrower = await lender.toTensor('float32', [4]);
    await expectArithmetic(executable.runSync([borrower, B], { donate: [borrower] }));
    await expectValues(await lender.toTensor('float32', [4]), A.data);
  },

  async sparesAnOutputsInput(subject, client) {
    const identity = await client.compile(subject.programs.identity('float32', [4]));
    const executable = await subject.arithmetic(client, { donatable: [0] });
    const a = await client.tensor(A);
    const same = await identity.run([a]);
    await expectArithmetic(await executable.run([...same, B], { donate: same }));
    await expectValues(a, A.data);
  },

  async takesOneTensorTwice(subject, client) {
    const executable = await subject.arithmetic(client, { donatable: [0, 1] });
    const b = await client.tensor(B);
    const [sum, difference] = await executable.run([b, b], { donate: [b] });
    await expectValues(sum, [2, 4, 6, 8]);
    await expectValues(difference, [0, 0, 0, 0]);
  },

  async keepsALoopFlat(subject, client) {
    const executable = await subject.arithmetic(client, { donatable: [0] });
    let state: Tensor = await client.tensor(A);
    for (const _ of range(0, 100)) {
      const [sum, difference] = await executable.run([state, B], { donate: [state] });
      difference?.dispose();
      state = sum as Tensor;
    }
    expect(bytesInUse(client)).toBe(16);
    await expectValues(state, [110, 220, 330, 440]);
  },
};
