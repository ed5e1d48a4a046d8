import { expect } from 'vitest';
import type { Client } from '../../api.js';
import { TensorportError } from '../../errors.js';
import { expectValues } from '../expectations.js';
import { A, B } from '../samples.js';
import type { Checks, Subject } from '../subject.js';

/** A call with one argument, or one field of an argument, left open. */
type Call = (value: never) => unknown;

function transferred(): Float32Array {
  const array = new Float32Array(4);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

/** An array that claims more elements than it has. */
function boastful(): Float32Array {
  const claims = { length: { value: 4 }, byteLength: { value: 16 } };
  return Object.defineProperties(new Float32Array(1), claims);
}

function circular(): object {
  const value = { data: {} };
  return Object.assign(value, { data: value });
}

async function oddValues(client: Client): Promise<unknown[]> {
  const disposed = await client.tensor(A);
  disposed.dispose();
  const plain = [undefined, null, true, '', 'a\0b', Symbol('odd'), 1n, () => {}, {}, circular()];
  const numbers = [-1, -0, 0.5, 2 ** 53, Number.NaN, Number.POSITIVE_INFINITY];
  const lists = [
    [],
    [[]],
    [null],
    [Symbol('odd')],
    [2 ** 40],
    new Array(2 ** 32 - 1),
    new Set([A, B]),
  ];
  const arrays = [
    new ArrayBuffer(16),
    new DataView(new ArrayBuffer(16)),
    transferred(),
    boastful(),
  ];
  const ours = [client, client.devices[0], disposed, await client.buffer(16), { ...disposed }];
  const copies = [Object.create(null), Object.create(disposed), Promise.resolve(A)];
  return [...plain, ...numbers, ...lists, ...arrays, ...ours, ...copies];
}

async function memoryCalls(client: Client): Promise<Call[]> {
  const tensor = await client.tensor(A);
  const buffer = await client.buffer(16);
  return [
    (value) => client.buffer(value),
    (value) => client.tensor(value),
    (dtype) => client.tensor({ ...A, dtype } as never),
    (shape) => client.tensor({ ...A, shape }),
    (data) => client.tensor({ ...A, data }),
    (data) => client.tensor({ ...A, data }, { copy: 'if-needed' }),
    (options) => client.tensor(A, options),
    (device) => client.tensor(A, { device }),
    (copy) => client.tensor(A, { copy }),
    (signal) => client.tensor(A, { signal }),
    (options) => tensor.read(options),
    (into) => tensor.read({ into }),
    (offset) => tensor.read({ offset }),
    (length) => tensor.read({ length }),
    (options) => tensor.readSync(options),
    (into) => tensor.readSync({ into }),
    (dtype) => tensor.as(dtype),
    (device) => tensor.to(device),
    (options) => tensor.to(tensor.device, options),
    (options) => tensor.toBuffer(options),
    (into) => buffer.read({ into }),
    (dtype) => buffer.toTensor(dtype, [4]),
    (shape) => buffer.toTensor('float32', shape),
    (byteOffset) => buffer.toTensor('float32', [1], { byteOffset }),
  ];
}

async function programCalls(subject: Subject, client: Client): Promise<Call[]> {
  const executable = await subject.arithmetic(client);
  const program = subject.programs.sumAndDifference([4]);
  const saved = await executable.serialize();
  return [
    (value) => client.compile(value),
    (format) => client.compile({ ...program, format }),
    (source) => client.compile({ ...program, source }),
    (options) => client.compile(program, options),
    (constants) => client.compile(program, { constants }),
    (donatable) => client.compile(program, { donatable }),
    (entryPoint) => client.compile(program, { entryPoint }),
    (value) => client.loadExecutable(value),
    (constant) => client.loadExecutable(saved, { constants: [constant] }),
    (inputs) => executable.run(inputs),
    (input) => executable.run([A, input]),
    (data) => executable.run([A, { ...B, data }]),
    (options) => executable.run([A, B], options),
    (donate) => executable.run([A, B], { donate }),
    (input) => executable.runSync([A, input]),
    (options) => executable.runSync([A, B], options),
    (lists) => executable.runAcross(lists),
    (inputs) => executable.runAcross([inputs]),
    (options) => executable.serialize(options),
  ];
}

async function expectCoded(client: Client, calls: readonly Call[]): Promise<void> {
  const uncoded: string[] = [];
  for (const [position, value] of (await oddValues(client)).entries()) {
    for (const call of calls) {
      try {
        await call(value as never);
      } catch (error) {
        if (error instanceof TensorportError && error.code !== 'INTERNAL') continue;
        uncoded.push(`${call} with odd value ${position}: ${error}`);
      }
    }
  }
  expect(uncoded).toEqual([]);
  await expectValues(await client.tensor(A), A.data);
}

/** Whatever JavaScript passes, in whatever place, the call works or its error has a code. */
export const oddities: Checks = {
  inMemoryCalls: async (_, client) => expectCoded(client, await memoryCalls(client)),
  inProgramCalls: async (subject, client) =>
    expectCoded(client, await programCalls(subject, client)),
};
