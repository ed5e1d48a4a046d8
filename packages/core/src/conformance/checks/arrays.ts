import { runInNewContext } from 'node:vm';
import { expect } from 'vitest';
import type { Client } from '../../api.js';
import { playQuietly } from '../child-process.js';
import { expectArithmetic, expectBytes, expectValues } from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

/** Uses the kind of array that `make` gives as a source, as a target and as a run's input. */
async function expectAccepted(
  subject: Subject,
  client: Client,
  make: () => Float32Array,
): Promise<void> {
  const host = { ...A, data: make() };
  host.data.set(A.data);
  using tensor = await client.tensor(host);
  await expectValues(tensor, A.data);
  const into = make();
  await tensor.read({ into });
  expectBytes(into, A.data);
  if (!subject.runsPrograms) return;
  await expectArithmetic(await (await subject.arithmetic(client)).run([host, B]));
}

export const arrays: Checks = {
  async subarray(subject, client) {
    await expectAccepted(subject, client, () => new Float32Array(9).fill(-1).subarray(3, 7));
    const whole = new Float32Array(6).fill(-1);
    await (await client.tensor(B)).read({ into: whole.subarray(1, 5) });
    expect([...whole]).toEqual([-1, 1, 2, 3, 4, -1]);
  },

  async pooledBuffer(_, client) {
    const pooled = Buffer.from('before, pooled, after').subarray(8, 14);
    const buffer = await client.buffer(pooled);
    expect(Buffer.from(await buffer.read()).toString()).toBe('pooled');
    expect(String(await buffer.read({ into: Buffer.from('......') }))).toBe('pooled');
  },

  async otherRealm(subject, client) {
    await expectAccepted(subject, client, () => runInNewContext('new Float32Array(4)'));
    const buffer = await client.buffer(runInNewContext('Uint8Array.of(1, 2, 3)'));
    const tensor = await buffer.toTensor('uint8', runInNewContext('[3]'));
    await expectValues(tensor, [1, 2, 3]);
  },

  sharedArrayBuffer: (subject, client) =>
    expectAccepted(subject, client, () => new Float32Array(new SharedArrayBuffer(16))),

  async float16Array(subject, client) {
    const Float16Array: Uint16ArrayConstructor | undefined = Reflect.get(
      globalThis,
      'Float16Array',
    );
    if (!Float16Array) return subject.skip('this version of Node has no Float16Array');
    if (!client.dtypes.includes('float16')) subject.skip('the backend has no float16');
    const data = Float16Array.of(1, -2);
    const tensor = await client.tensor({ dtype: 'float16', shape: [2], data });
    await expectValues(tensor, [0x3c00, 0xc000]);
    expect([...(await tensor.read({ into: new Float16Array(2) }))]).toEqual([1, -2]);
  },

  async anyNonZeroByteIsTrue(subject, client) {
    if (!client.dtypes.includes('bool')) subject.skip('the backend has no bool');
    const data = Uint8Array.of(0, 1, 2, 255);
    await expectValues(await client.tensor({ dtype: 'bool', shape: [4], data }), [0, 1, 1, 1]);
    await expectValues(await (await client.buffer(data)).toTensor('bool', [4]), [0, 1, 1, 1]);
  },

  async emptyAndScalarRuns(subject, client) {
    for (const shape of [[], [0], [3, 0, 2]]) {
      const host = sample('int32', shape);
      const executable = await client.compile(subject.programs.identity('int32', shape));
      for (const outputs of [await executable.run([host]), executable.runSync([host])]) {
        expect(outputs).toMatchObject([{ shape }]);
        await expectValues(outputs[0], host.data);
      }
    }
  },

  async noExternalBuffers(subject) {
    const { withoutExternalBuffers } = subject.options;
    if (!withoutExternalBuffers) subject.skip('the option withoutExternalBuffers is not given');
    playQuietly(subject, 'useAndDispose', withoutExternalBuffers);
  },
};
