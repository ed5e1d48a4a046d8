import { expect } from 'vitest';
import type { Resource, Tensor } from '../../api.js';
import { bytesInUse, expectArithmetic, expectBytes, expectError } from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks } from '../subject.js';

function disposeTwice(resource: Resource): void {
  resource.dispose();
  resource[Symbol.dispose]();
}

async function expectDisposed(tensor: Tensor): Promise<void> {
  await expectError(tensor.read(), 'DISPOSED');
  await expectError(tensor.to(tensor.device), 'DISPOSED');
  await expectError(tensor.toBuffer(), 'DISPOSED');
  await expectError(() => tensor.readSync(), 'DISPOSED');
  await expectError(() => tensor.clone(), 'DISPOSED');
}

export const disposal: Checks = {
  async ofTensorsAndBuffers(_, client) {
    const tensor = await client.tensor(A);
    const clone = tensor.clone();
    const buffer = await client.buffer(8);
    disposeTwice(tensor);
    disposeTwice(buffer);
    expect(bytesInUse(client)).toBe(16);
    await expectDisposed(tensor);
    await expectError(buffer.read(), 'DISPOSED');
    await expectError(buffer.toTensor('uint8', [8]), 'DISPOSED');
    expectBytes(await clone.read(), A.data);
  },

  async ofExecutablesAndOutputs(subject, client) {
    const executable = await subject.arithmetic(client);
    const outputs = await executable.run([A, B]);
    disposeTwice(executable);
    await expectError(executable.run([A, B]), 'DISPOSED');
    await expectError(executable.serialize(), 'DISPOSED');
    await expectError(() => executable.runSync([A, B]), 'DISPOSED');
    await expectArithmetic(outputs);
    outputs[Symbol.dispose]();
    for (const output of outputs) await expectDisposed(output);
    expect(bytesInUse(client)).toBe(0);
  },

  async readKeepsWhatItNeeds(_, client) {
    const host = sample('int32', [2 ** 21]);
    const tensor = await client.tensor(host);
    const reads = [tensor.read(), tensor.read({ into: new Int32Array(2 ** 21) })];
    tensor.dispose();
    for (const data of await Promise.all(reads)) expectBytes(data, host.data);
    expect(bytesInUse(client)).toBe(0);
  },

  async runKeepsWhatItNeeds(subject, client) {
    const executable = await subject.arithmetic(client);
    const inputs = [await client.tensor(A), await client.tensor(B)];
    const pending = Array.from({ length: 50 }, () => executable.run(inputs));
    for (const resource of [executable, ...inputs]) resource.dispose();
    for (const outputs of await Promise.all(pending)) await expectArithmetic(outputs);
  },

  async clientTakesItsChildren(subject, client) {
    const tensor = await client.tensor(A);
    const executable = subject.runsPrograms
      ? await subject.arithmetic(client, { constants: [tensor] })
      : undefined;
    const foreign = await (await subject.connect()).tensor(A);
    await Promise.all([client.dispose(), client[Symbol.asyncDispose]()]);
    await expectDisposed(tensor);
    await expectError(client.buffer(1), 'DISPOSED');
    await expectError(foreign.to(tensor.device), 'DISPOSED');
    await expectError(() => tensor.device.memoryStats(), 'DISPOSED');
    if (executable) await expectError(executable.run([A]), 'DISPOSED');
    executable?.dispose();
    tensor.dispose();
    await client.dispose();
  },

  async clientFinishesWhatItAccepted(subject, client) {
    const host = sample('int32', [2 ** 21]);
    const slow = subject.runsPrograms ? await subject.slowRun(client) : undefined;
    const read = (await client.tensor(host)).read();
    const accepted: Promise<unknown>[] = [read, client.tensor(host, { copy: 'if-needed' })];
    if (slow) {
      accepted.push(subject.arithmetic(client), slow.executable.serialize());
      for (let count = 0; count < 4; count++) accepted.push(slow.executable.run(slow.inputs));
    }
    let finished = 0;
    const all = Promise.all(accepted.map((work) => work.then(() => finished++)));
    const closing = client.dispose();
    await expectError(client.tensor(A), 'DISPOSED');
    await closing;
    expect(finished).toBe(accepted.length);
    await all;
    expectBytes(await read, host.data);
  },
};
