import type { Client } from '@tensorport/core';
import { test } from 'vitest';
import {
  type Case,
  countOf,
  describeEachBuild,
  expectCases,
  expectRefusals,
  marks,
  zeros,
} from './kernel-calls.js';
import { connect, floats, noise } from './programs.js';

const PLAIN = {
  rows: [3],
  length: 5,
  centers: true,
  hasResidual: false,
  epsilon: 1e-3,
  offset: 0.5,
  magnitude: 1,
  isValid: (_row: number[]) => true,
  /** The first element of each of the first rows. */
  planted: [] as number[],
};

const meanOf = (numbers: number[]) => numbers.reduce((sum, x) => sum + x, 0) / numbers.length;

function caseOf(client: Client, changes: Partial<typeof PLAIN>): Case {
  const { rows, length, centers, hasResidual, epsilon, offset, magnitude, isValid, planted } = {
    ...PLAIN,
    ...changes,
  };
  const shape = [...rows, length];
  const valid = marks(rows, isValid);
  const x = noise(countOf(shape), 1).map((value, at) => {
    if (!valid.data[Math.floor(at / length)]) return NaN;
    return planted[at / length] ?? (value + offset) * magnitude;
  });
  const [residual, scale, bias] = [noise(x.length, 2), noise(length, 3), noise(length, 4)];
  const expected = [...valid.data].flatMap((isSet, row) => {
    const sums = Array.from(x.subarray(row * length, (row + 1) * length), (value, at) =>
      Math.fround(value + (hasResidual ? residual[row * length + at] : 0)),
    );
    const center = centers ? meanOf(sums) : 0;
    const deviation = Math.sqrt(meanOf(sums.map((sum) => (sum - center) ** 2)) + epsilon);
    return sums.map((sum, at) =>
      isSet ? ((sum - center) / deviation) * scale[at] + bias[at] : undefined,
    );
  });
  const operands = [floats(shape, x), valid, floats([length], scale), floats([length], bias)];
  const call = {
    target: client.kernels.normalization.target,
    operands: hasResidual ? [...operands, floats(shape, residual)] : operands,
    attributes: { epsilon, centers },
    result: { dtype: 'float32', shape } as const,
  };
  return { name: JSON.stringify(changes), call, expected };
}

const PROBLEMS: Partial<typeof PLAIN>[] = [
  ...[0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 49, 385].map((length) => ({ length })),
  { rows: [0] },
  { rows: [3, 50], length: 401, isValid: ([entry, place]) => place < 23 * entry },
  { rows: [5], length: 19, planted: [NaN, Infinity, -Infinity] },
  ...[1e20, 1e30, 1e38].map((magnitude) => ({ length: 37, magnitude })),
  ...[1e-20, 1e-30].map((magnitude) => ({ length: 37, magnitude, epsilon: 0 })),
];

describeEachBuild((kernels) => {
  test.for([true, false])('agrees with plain arithmetic when centers is %s', (centers) =>
    expectCases(
      kernels,
      (client) =>
        PROBLEMS.flatMap((problem) =>
          [true, false].map((hasResidual) => caseOf(client, { ...problem, centers, hasResidual })),
        ),
      1e-5,
    ),
  );

  test('keeps the variance of a row that is far from zero', () =>
    expectCases(kernels, (client) => [caseOf(client, { length: 100, offset: 3000 })], 1e-5));

  test('refuses operands that do not fit', async () => {
    const client = await connect({ kernels });
    await expectRefusals(client, caseOf(client, {}).call, [
      [{ 1: marks([4]) }, 'x must be [4, 5], but is [3, 5]'],
      [{ 2: zeros([6]) }, 'x must be [3, 6], but is [3, 5]'],
      [{ 3: zeros([4]) }, 'bias must be [5], but is [4]'],
      [{ 4: zeros([1, 5]) }, 'residual must be [3, 5], but is [1, 5]'],
      [{ 4: zeros([3, 5], 'int32') }, 'residual is missing, or has the wrong type'],
      [{ result: { dtype: 'float32', shape: [2, 5] } }, 'result must be [3, 5]'],
    ]);
  });
});
