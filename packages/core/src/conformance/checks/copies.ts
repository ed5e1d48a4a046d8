import { expect } from 'vitest';
import {
  bytesInUse,
  expectArithmetic,
  expectBytes,
  expectError,
  expectValues,
} from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks } from '../subject.js';

/** Several slices and a bit, so that every path for large data runs. */
const LARGE = [3 * 2 ** 20 + 5];

function transferAway({ buffer }: ArrayBufferView): void {
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}

export const copies: Checks = {
  async alwaysCopiesBeforeReturning(_, client) {
    for (const shape of [[4], LARGE]) {
      const host = sample('int32', shape);
      const tensor = client.tensor(host);
      host.data.fill(0);
      transferAway(host.data);
      expectBytes(await (await tensor).read(), sample('int32', shape).data);
    }
  },

  async ifNeededKeepsNoArray(_, client) {
    const host = sample('int32', LARGE);
    const tensor = await client.tensor(host, { copy: 'if-needed' });
    host.data.fill(0);
    expectBytes(await tensor.read(), sample('int32', LARGE).data);
  },

  async ifNeededNoticesATransfer(_, client) {
    const host = sample('int32', LARGE);
    const expected = host.data.slice();
    const copying = Array.from({ length: 8 }, () => client.tensor(host, { copy: 'if-needed' }));
    transferAway(host.data);
    for (const outcome of await Promise.allSettled(copying)) {
      if (outcome.status === 'rejected') {
        await expectError(Promise.reject(outcome.reason), 'INVALID_ARGUMENT', /transferred/);
      } else {
        using tensor = outcome.value;
        expectBytes(await tensor.read(), expected);
      }
    }
    expect(bytesInUse(client)).toBe(0);
  },

  neverRefusesAnOrdinaryArray: (_, client) =>
    expectError(client.tensor(A, { copy: 'never' }), 'INVALID_ARGUMENT', /cannot be borrowed/),

  async runCopiesHostInputsBeforeReturning(subject, client) {
    const executable = await subject.arithmetic(client);
    const slow = await subject.slowRun(client);
    const ahead = Array.from({ length: 4 }, () => slow.executable.run(slow.inputs));
    const a = { ...A, data: A.data.slice() };
    const b = { ...B, data: B.data.slice() };
    const outputs = executable.run([a, b]);
    a.data.fill(0);
    transferAway(b.data);
    await expectArithmetic(await outputs);
    await Promise.all(ahead);
  },

  async readsBelongToTheCaller(_, client) {
    for (const shape of [[4], LARGE]) {
      const host = sample('int32', shape);
      const tensor = await client.tensor(host);
      (await tensor.read()).fill(0);
      tensor.readSync().fill(0);
      expectBytes(await tensor.read({ into: new Int32Array(host.data.length) }), host.data);
      expectBytes(await tensor.read({ offset: 3 }), host.data.subarray(3));
    }
  },

  async readsOutliveTheClient(_, client) {
    const host = sample('int32', LARGE);
    const data = await (await client.tensor(host)).read();
    await client.dispose();
    expectBytes(data, host.data);
  },

  async newBuffersAreZero(_, client) {
    for (const length of [0, 5, 4096, 3 * 2 ** 20]) {
      (await client.buffer(new Uint8Array(length).fill(0xff))).dispose();
      expectBytes(await (await client.buffer(length)).read(), new Uint8Array(length));
    }
    await expectValues(await (await client.buffer(16)).toTensor('float32', [4]), [0, 0, 0, 0]);
  },
};
