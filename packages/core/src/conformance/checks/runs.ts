import { expect } from 'vitest';
import type { Tensor } from '../../api.js';
import { viewOf } from '../../client/tensor.js';
import { hostTensor } from '../../host/encode.js';
import { expectArithmetic, expectValues } from '../expectations.js';
import { A, B, range } from '../samples.js';
import type { Checks } from '../subject.js';

export const runs: Checks = {
  async signatureIsKnown(subject, client) {
    const { inputs, outputs } = await subject.arithmetic(client);
    const spec = { name: expect.any(String), dtype: 'float32', shape: [4] };
    expect({ inputs, outputs }).toEqual({ inputs: [spec, spec], outputs: [spec, spec] });
  },

  async inputsAreUnchanged(subject, client) {
    const executable = await subject.arithmetic(client, { donatable: [0, 1] });
    const [a, b] = [await client.tensor(A), await client.tensor(B)];
    for (const inputs of [
      [a, b],
      [a, B],
      [A, b],
      [A, B],
    ]) {
      await expectArithmetic(await executable.run(inputs));
      await expectArithmetic(executable.runSync(inputs));
    }
    await expectValues((await executable.run([b, b]))[0], [2, 4, 6, 8]);
    await expectValues(a, [10, 20, 30, 40]);
    await expectValues(b, [1, 2, 3, 4]);
  },

  async outputsFeedTheNextRun(subject, client) {
    const executable = await subject.arithmetic(client);
    let total: Tensor = await client.tensor(A);
    for (const step of range(0, 50)) {
      const inputs = [total, B];
      using outputs = step % 2 ? executable.runSync(inputs) : await executable.run(inputs);
      total.dispose();
      total = (outputs[0] as Tensor).clone();
    }
    await expectValues(total, [60, 120, 180, 240]);
  },

  async concurrentRunsKeepTheirOwnResults(subject, client) {
    const executable = await subject.arithmetic(client);
    const pending = range(0, 200).map((n) =>
      executable.run([hostTensor('float32', [4], range(n, 4)), B]),
    );
    await expectArithmetic(executable.runSync([A, B]));
    for (const [n, outputs] of (await Promise.all(pending)).entries()) {
      await expectValues(outputs[1], [n - 1, n - 1, n - 1, n - 1]);
    }
  },

  async paddedInputsAreCropped(subject, client) {
    const executable = await subject.arithmetic(client);
    const a = viewOf(await client.tensor(hostTensor('float32', [6], [...A.data, -1, -1])), [4]);
    await expectArithmetic(await executable.run([a, B]));
    await expectArithmetic(executable.runSync([a, B]));
  },

  async sourceMayBeBytes(subject, client) {
    const program = subject.programs.sumAndDifference([4]);
    const source = Buffer.concat([Buffer.from('???'), Buffer.from(program.source)]).subarray(3);
    await expectArithmetic((await client.compile({ ...program, source })).runSync([A, B]));
  },
};
