// Powers with an integer on either side, against arithmetic on bigints.

import { hostTensor } from '@tensorport/core';
import { expect } from 'vitest';
import { listOf, resultsOf, testOn } from './every-client.js';
import { misses } from './float-range.js';

function wrapped(dtype, integer) {
  const bits = Number(/\d+/.exec(dtype));
  return dtype.startsWith('u') ? BigInt.asUintN(bits, integer) : BigInt.asIntN(bits, integer);
}

function exactPower(dtype, base, exponent) {
  if (exponent < 0n) return base === 1n || base === -1n ? exactPower(dtype, base, -exponent) : 0n;
  if (exponent === 0n) return 1n;
  const half = exactPower(dtype, base, exponent / 2n);
  return wrapped(dtype, half * half * base ** (exponent % 2n));
}

const BASES = [0n, 1n, -1n, 2n, -2n, 3n, -3n, 5n, 7n, 10n, 11n, 2n ** 31n - 1n, 2n ** 53n + 1n];
const EXPONENTS = [0, 1, 2, 3, 19, 31, 39, 62, 63, 64, 65, 128, 1001, 2 ** 40, -1, -2, -65].map(
  BigInt,
);

const tensorOf = (dtype, shape, integers) =>
  hostTensor(
    dtype,
    shape,
    integers.map((x) => (/int64/.test(dtype) ? x : Number(x))),
  );

function caseOf([dtype, exponentType]) {
  const bases = BASES.map((x) => wrapped(dtype, x));
  const exponents = exponentType.includes('int')
    ? [...EXPONENTS, 2n ** 63n - 1n, 2n ** 63n].map((x) => wrapped(exponentType, x))
    : [...EXPONENTS, 2n ** 100n];
  return {
    operator: 'Pow',
    inputs: [
      tensorOf(dtype, [bases.length, 1], bases),
      tensorOf(exponentType, [exponents.length], exponents),
    ],
    expected: bases.flatMap((base) => exponents.map((times) => exactPower(dtype, base, times))),
  };
}

testOn(['pjrt', 'iree'], 'whole powers of integers are exact, and wrap', async (on) => {
  const cases = [
    ['int64', 'int64'],
    ['int64', 'float32'],
    ['int32', 'uint8'],
    ['uint64', 'uint64'],
    ['int8', 'int32'],
  ].map(caseOf);
  const constant = [5n, 64n, 65n].map((times) => ({
    operator: 'Pow',
    inputs: [listOf('int64', BASES)],
    constants: [hostTensor('float32', [], [Number(times)])],
    expected: BASES.map((base) => exactPower('int64', base, times)),
  }));
  const all = [...cases, ...constant];
  const results = await resultsOf(on, all);
  expect(results.map((result) => result.map(BigInt))).toEqual(all.map(({ expected }) => expected));
});

testOn(['pjrt', 'iree'], 'a root of an integer is cut only if it has a fraction', async (on) => {
  const bases = listOf('int32', [4, 9, 49, 625, 10, 2 ** 30, 46340 ** 2, 4, 0]);
  const exponents = listOf('float32', [0.5, 1.5, 2.5, 0.25, 0.5, 0.5, 0.5, -0.5, 0.5]);
  const [roots] = await resultsOf(on, [{ operator: 'Pow', inputs: [bases, exponents] }]);
  expect(roots).toEqual([2, 27, 16807, 5, 3, 2 ** 15, 46340, 0, 0]);
});

testOn(['pjrt', 'iree'], "an exponent keeps the digits that its base's dtype lacks", async (on) => {
  const near = 1 + 2 ** -23;
  const nodes = [
    [
      [-1, -1, near, -2, -0],
      listOf('int64', [2n ** 24n + 1n, 2n ** 62n + 1n, 2n ** 29n + 31n, -3n, -1n]),
    ],
    [[1e10, 3], listOf('float64', [3.7, 70.1])],
  ].map(([bases, exponents]) => ({
    operator: 'Pow',
    inputs: [listOf('float32', bases), exponents],
  }));
  const [whole, fine] = await resultsOf(on, nodes);
  const expected = [-1, -1, near ** (2 ** 29 + 31), -1 / 8, -Infinity, 1e10 ** 3.7, 3 ** 70.1];
  expect(misses('float32', [...whole, ...fine], expected, { units: 2 })).toEqual([]);
});
