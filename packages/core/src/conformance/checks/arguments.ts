import { expect } from 'vitest';
import { DTYPES, type DType } from '../../dtypes.js';
import { bytesInUse, expectArithmetic, expectError, expectValues } from '../expectations.js';
import { A, B, sample } from '../samples.js';
import type { Checks } from '../subject.js';

/** What a JavaScript caller can pass, whatever the types say. */
function wrong(value: unknown): never {
  return value as never;
}

function expectInvalid(
  failing: Promise<unknown> | (() => unknown),
  message: RegExp,
): Promise<void> {
  return expectError(failing, 'INVALID_ARGUMENT', message);
}

export const argumentChecks: Checks = {
  async hostTensors(_, client) {
    await expectInvalid(client.tensor(wrong(null)), /must be a tensor.*but is null/);
    await expectInvalid(client.tensor(wrong({ ...A, dtype: 'float' })), /one of.*'float'/);
    await expectInvalid(client.tensor({ ...A, shape: [5] }), /length 5.*length 4/);
    await expectInvalid(client.tensor(wrong({ ...A, data: [1, 2, 3, 4] })), /Float32Array/);
    await expectInvalid(client.tensor(wrong({ ...A, data: new Int32Array(4) })), /Float32Array/);
    for (const shape of [[-4], [0.5, 8], [Number.NaN], ['4'], 4]) {
      await expectInvalid(client.tensor(wrong({ ...A, shape })), /non-negative integers/);
    }
    await expectInvalid(client.buffer(-1), /number of bytes/);
    await expectInvalid(client.buffer(wrong('text')), /Uint8Array/);
    expect(bytesInUse(client)).toBe(0);
  },

  async placeOptions(subject, client) {
    await expectInvalid(client.tensor(A, wrong(1)), /options/);
    await expectInvalid(client.tensor(A, { signal: wrong({}) }), /AbortSignal/);
    await expectInvalid(client.tensor(A, { copy: wrong(true) }), /'if-needed'/);
    await expectInvalid(client.tensor(A, { device: wrong(0) }), /devices/);
    await expectInvalid((await client.tensor(A)).to(wrong('cpu')), /devices/);
    const [device] = (await subject.connect()).devices;
    await expectInvalid(client.tensor(A, { device }), /another client/);
  },

  async reads(_, client) {
    const tensor = await client.tensor(A);
    await expectInvalid(tensor.read({ offset: 5 }), /offset.*0 to 4.*5/);
    await expectInvalid(tensor.read({ offset: 2, length: 3 }), /length.*0 to 2.*3/);
    await expectInvalid(() => tensor.readSync({ offset: -1 }), /offset/);
    await expectInvalid(tensor.read({ into: new Float32Array(3) }), /length 4.*length 3/);
    await expectInvalid(tensor.read({ into: wrong(new Int32Array(4)) }), /Float32Array/);
    await expectInvalid(() => tensor.as('int32'), /must be int32, but is float32 \[4\]/);
    expect(tensor.as('float32')).toBe(tensor);
    const buffer = await tensor.toBuffer();
    await expectInvalid(buffer.toTensor('float32', [5]), /needs 20 bytes.*has 16/);
    await expectInvalid(buffer.toTensor('float32', [4], { byteOffset: 1 }), /from offset 1/);
    await expectValues(tensor, A.data);
  },

  async impossibleSizes(_, client) {
    const empty = { ...A, shape: [2 ** 40, 2 ** 40, 0], data: new Float32Array(0) };
    await expectError(client.tensor(empty), 'LIMIT_EXCEEDED');
    await expectError(client.buffer(Number.MAX_SAFE_INTEGER), 'LIMIT_EXCEEDED');
    await expectInvalid(client.tensor({ ...A, shape: new Array(2 ** 32 - 1) }), /integers/);
    await expectValues(await client.tensor(A), A.data);
  },

  async unlistedDTypes(subject, client) {
    const unlisted = (Object.keys(DTYPES) as DType[]).filter((it) => !client.dtypes.includes(it));
    if (unlisted.length === 0) subject.skip('the backend has every dtype');
    const buffer = await client.buffer(16);
    for (const dtype of unlisted) {
      await expectError(client.tensor(sample(dtype, [1])), 'UNSUPPORTED', new RegExp(dtype));
      await expectError(buffer.toTensor(dtype, [1]), 'UNSUPPORTED', new RegExp(dtype));
    }
  },

  unlistedFormat: (_, client) =>
    expectError(client.compile({ format: 'punched-cards', source: '' }), 'UNSUPPORTED'),

  async programs(subject, client) {
    const { invalid } = subject.programs;
    await expectInvalid(client.compile(wrong('text')), /format and a source/);
    await expectInvalid(client.compile({ ...invalid, source: wrong(1) }), /source/);
    for (const donatable of [0, [-1], new Array(2 ** 32 - 1)]) {
      await expectInvalid(client.compile(invalid, { donatable: wrong(donatable) }), /donatable/);
    }
    await expectInvalid(client.loadExecutable(wrong('text')), /Uint8Array/);
    await expectError(client.compile(invalid), 'COMPILE_FAILED');
    await expectArithmetic(await (await subject.arithmetic(client)).run([A, B]));
  },

  async runInputs(subject, client) {
    const executable = await subject.arithmetic(client);
    // Some have the right number of bytes, which is all that a runtime may compare.
    const cases: [unknown, RegExp][] = [
      [A, /an array of tensors/],
      [[A], /takes 2 inputs.*got 1/],
      [[A, B, B], /takes 2 inputs.*got 3/],
      [[A, undefined], /must be a tensor/],
      [[A, await client.buffer(16)], /must be a tensor/],
      [[A, sample('int32', [4])], /must be float32 \[4\], but is int32 \[4\]/],
      [[A, await client.tensor(sample('int32', [4]))], /but is int32 \[4\]/],
      [[A, await client.tensor({ ...B, shape: [2, 2] })], /but is float32 \[2, 2\]/],
      [[A, { ...B, data: new Float32Array(3) }], /length 4.*length 3/],
    ];
    const before = bytesInUse(client);
    for (const [inputs, message] of cases) {
      await expectInvalid(executable.run(wrong(inputs)), message);
      await expectInvalid(() => executable.runSync(wrong(inputs)), message);
    }
    expect(bytesInUse(client)).toBe(before);
    await expectArithmetic(await executable.run([A, B]));
  },
};
