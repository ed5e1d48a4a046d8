// Steps whose work takes many tasks. Short axes are in graph's property test.

import { createClient, type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { DTYPES, elementCount } from '@tensorport/core/backend';
import { afterAll, expect, test } from 'vitest';
import cpu from '../src/index.js';
import { type Value, Writer } from './writer.js';

const clients = await Promise.all([1, 3].map((threads) => createClient(cpu, { threads })));
afterAll(() => Promise.all(clients.map((client) => client.dispose())));

function filled(dtype: DType, shape: number[], element: (at: number) => number): HostTensor {
  const Elements = DTYPES[dtype].array as unknown as Float32ArrayConstructor;
  const data = new Elements(elementCount(shape)).map((_, at) => element(at));
  return { dtype, shape, data } as HostTensor;
}

/** From 0 to 1. */
const fraction = (at: number): number => (at * Math.SQRT2) % 1;

/** The result, which must have the same bits on one thread and on several. */
async function compute(inputs: HostTensor[], build: (writer: Writer, ...xs: Value[]) => Value) {
  const writer = new Writer();
  const parameters = inputs.map(({ dtype, shape }) => writer.parameter(dtype, shape));
  const program = writer.program(build(writer, ...parameters));
  const results = [];
  for (const client of clients) {
    using executable = await client.compile(program);
    using outputs = await executable.run(inputs);
    results.push(await outputs[0].read());
  }
  const [alone, together] = results.map((x) => Buffer.from(x.buffer, x.byteOffset, x.byteLength));
  expect(alone.equals(together)).toBe(true);
  return results[0];
}

function expectEach(actual, expected: (at: number) => number, relative = 0): void {
  const isOff = (x, at) =>
    !(Math.abs(Number(x) - expected(at)) <= relative * Math.abs(expected(at)));
  const at = actual.findIndex(isOff);
  expect(at, `${actual[at]} is not ${at < 0 || expected(at)}`).toBe(-1);
}

test.each([
  [1, 3_000_001, 1],
  [1, 500_003, 3],
  [2, 2000, 700],
  [3000, 300, 1],
  [200_000, 3, 1],
])('%i × %i × %i floats add up accurately along the middle', async (tables, length, columns) => {
  const shape = [tables, length, columns];
  const x = filled('float32', shape, fraction);
  const totals = Float64Array.from(x.data as Float32Array);
  for (let at = 0; at < totals.length; at++) {
    if (at % (length * columns) >= columns) totals[at] += totals[at - columns];
  }
  const totalOf = (at: number) =>
    totals[((Math.floor(at / columns) + 1) * length - 1) * columns + (at % columns)];
  const along = (attributes: object) =>
    compute([x], (writer, x) =>
      writer.step({ ...attributes, axes: [1] }, [x], { shape: [tables, columns] }),
    );

  expectEach(await along({ kind: 'reduce', reducer: 'add' }), totalOf, 5e-7);
  expectEach(await along({ kind: 'mean' }), (at) => totalOf(at) / length, 5e-7);
  const running = await compute([x], (writer, x) =>
    writer.step({ kind: 'cumulative', reducer: 'add', axis: 1 }, [x]),
  );
  expectEach(running, (at) => Math.fround(totals[at]));
});

test.each([
  ['float32', 3e38, 1e-40],
  ['float64', 1.7e308, 1e-320],
] as const)('a mean of %s does not overflow, and keeps tiny rows', async (dtype, huge, tiny) => {
  const rows = [huge, tiny, -huge, Infinity];
  const x = filled(dtype, [4, 64], (at) => rows[Math.floor(at / 64)]);
  const means = await compute([x], (writer, x) =>
    writer.step({ kind: 'mean', axes: [1] }, [x], { shape: [4] }),
  );
  expect(means).toEqual(hostTensor(dtype, [4], rows).data);
});

test.each([
  [1, 100_000],
  [3, 33_000],
  [400, 130],
])('%i rows of %i keys are sorted, and ties keep their order', async (rows, length) => {
  const keys = filled('int32', [rows, length], (at) => Math.round(fraction(at) * 2e4 - 1e4) * 9973);
  const order = await compute([keys], (writer, x) =>
    writer.step({ kind: 'argsort' }, [x], { dtype: 'int64' }),
  );
  const expected = Array.from({ length: rows }, (_, row) => {
    const own = (keys.data as Int32Array).subarray(row * length);
    return Array.from({ length }, (_, at) => at).sort((a, b) => own[a] - own[b]);
  }).flat();
  expectEach(order, (at) => expected[at]);
});

test.each([
  [200_000, 1],
  [3000, 40],
  [5, 140_000],
])('%i rows of %i are gathered and scattered', async (count, length) => {
  const rows = Math.ceil(count / 2);
  const table = filled('int32', [rows, length], (at) => at);
  const indices = filled('int32', [count], (at) => Math.floor(fraction(at) * rows));
  const sourceOf = (at: number) =>
    (indices.data as Int32Array)[Math.floor(at / length)] * length + (at % length);
  const gather = (writer: Writer, x: Value, at: Value) =>
    writer.step({ kind: 'gather', axis: 0 }, [x, at], { shape: [count, length] });
  expectEach(await compute([table, indices], gather), sourceOf);

  const expected = Int32Array.from(table.data as Int32Array);
  for (let at = 0; at < count * length; at++) expected[sourceOf(at)] += sourceOf(at);
  const sums = await compute([table, indices], (writer, x, at) =>
    writer.step({ kind: 'scatter', reducer: 'add' }, [x, at, gather(writer, x, at)]),
  );
  expectEach(sums, (at) => expected[at]);
});

test.each(['uint8', 'int16', 'float32', 'float64'] as const)(
  'matrices of %s are transposed, however thin',
  async (dtype) => {
    for (const [rows, columns] of [
      [317, 211],
      [2, 1001],
      [3, 1001],
      [4, 1001],
      [1001, 4],
    ]) {
      const x = filled(dtype, [2, rows, columns], (at) => at % 251);
      const turned = await compute([x], (writer, x) =>
        writer.step({ kind: 'transpose', permutation: [0, 2, 1] }, [x], {
          shape: [2, columns, rows],
        }),
      );
      expectEach(turned, (at) => {
        const inner = at % (rows * columns);
        return (at - inner + (inner % rows) * columns + Math.floor(inner / rows)) % 251;
      });
    }
  },
);
