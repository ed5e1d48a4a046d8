import { expect } from 'vitest';
import { bytesInUse, expectArithmetic, expectError, expectValues } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks } from '../subject.js';

export const outOfMemory: Checks = {
  async ofAnAllocation(_, client) {
    // The second is more than a process can even address.
    for (const byteLength of [2 ** 42, 2 ** 48]) {
      await expectError(client.buffer(byteLength), 'OUT_OF_MEMORY');
    }
    expect(bytesInUse(client)).toBe(0);
    await expectValues(await client.tensor(A), A.data);
  },

  async ofAnOutput(subject, client) {
    const program = subject.programs.oversized ?? subject.skip('there is no oversized program');
    const executable = await client.compile(program);
    await expectError(executable.run([A]), 'OUT_OF_MEMORY');
    await expectError(() => executable.runSync([A]), 'OUT_OF_MEMORY');
    expect(bytesInUse(client)).toBe(0);
    await expectArithmetic(await (await subject.arithmetic(client)).run([A, B]));
  },
};
