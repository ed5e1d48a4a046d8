import { expect } from 'vitest';
import { viewOf } from '../../client/tensor.js';
import { hostTensor } from '../../host/encode.js';
import {
  bytesInUse,
  expectArithmetic,
  expectBytes,
  expectError,
  expectValues,
} from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks } from '../subject.js';

export const transfers: Checks = {
  async everyDeviceHoldsTensors(_, client) {
    expect(new Set(client.devices.map(({ id }) => id)).size).toBe(client.devices.length);
    expect((await client.tensor(A)).device).toBe(client.devices[0]);
    for (const device of client.devices) {
      expect(device.client).toBe(client);
      const before = device.memoryStats().bytesInUse;
      const tensor = await client.tensor(A, { device });
      expect(tensor.device).toBe(device);
      expect(device.memoryStats().bytesInUse).toBe(before + 16);
      await expectValues(tensor, A.data);
    }
  },

  async cloneCopiesNothing(_, client) {
    const tensor = await client.tensor(A);
    const clone = tensor.clone();
    expect(bytesInUse(client)).toBe(16);
    tensor.dispose();
    await expectValues(clone, A.data);
    clone.dispose();
    expect(bytesInUse(client)).toBe(0);
  },

  async movedTensorOutlivesItsFirstClient(subject, client) {
    const host = sample('int32', [2 ** 20 + 3]);
    for (const device of client.devices.slice(0, 2)) {
      const first = await subject.connect();
      const moved = await (await first.tensor(host)).to(device);
      await first.dispose();
      // Memory that was wrongly freed is likely to be handed out again here.
      await client.buffer(host.data.byteLength);
      expectBytes(await moved.read(), host.data);
    }
  },

  async paddingIsLeftBehind(subject, client) {
    const padded = await client.tensor(hostTensor('float32', [2, 3], [1, 2, -1, 3, 4, -1]));
    for (const device of (await subject.connect()).devices.slice(0, 2)) {
      const moved = await viewOf(padded, [2, 2]).to(device);
      expect(viewOf(moved).shape).toEqual([2, 2]);
      await expectValues(moved, [1, 2, 3, 4]);
    }
  },

  async runFollowsItsInputs(subject, client) {
    const executable = await subject.arithmetic(client);
    const device = client.devices[1] ?? subject.skip('the client has one device');
    const a = await client.tensor(A, { device });
    for (const outputs of [await executable.run([a, B]), executable.runSync([a, B])]) {
      expect(outputs[0]?.device).toBe(device);
      await expectArithmetic(outputs);
    }
    const b = await client.tensor(B);
    await expectError(executable.run([a, b]), 'INVALID_ARGUMENT', /must be on the device/);
    await expectArithmetic(await executable.run([a, await b.to(device)]));
  },

  async foreignTensorIsRefused(subject, client) {
    const executable = await subject.arithmetic(client);
    const foreign = await (await subject.connect()).tensor(A);
    await expectError(executable.run([foreign, B]), 'INVALID_ARGUMENT', /another client/);
  },
};
