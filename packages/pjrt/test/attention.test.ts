import type { Client } from '@tensorport/core';
import { test } from 'vitest';
import {
  type Case,
  countOf,
  describeEachBuild,
  expectCases,
  expectRefusals,
  indicesOf,
  marks,
  offsetOf,
  type Shape,
  zeros,
} from './kernel-calls.js';
import { connect, floats, noise } from './programs.js';

/** An element by batch, head, position and feature, or by batch, head, query and key. */
type Element<T> = (index: number[]) => T;

const PLAIN = {
  batch: 1,
  heads: 2,
  keyHeads: 2,
  valueHeads: 2,
  queries: 5,
  keys: 7,
  depth: 3,
  valueDepth: 4,
  scale: 0.75,
  hiddenScore: -Infinity,
  zeroes: 0,
  /** For the queries, the keys and the values. */
  axes: [0, 1, 2].map((): Shape => [0, 1, 2, 3]),
  /** For each entry of the batch, how many queries and keys are valid. */
  counts: [] as Shape[],
  /** Of the bias and of `visible`, after the batch. */
  maskShape: [1, 1, 1],
  bias: (() => 0) as Element<number>,
  isVisible: (() => true) as Element<boolean>,
  /** Numbers that take the place of noise, in operand 0, 1 or 2. */
  planted: (_operand: number, _index: number[]): number | undefined => undefined,
};

type Problem = typeof PLAIN;

/** The softmax as it is defined, and then what `zeroes` makes of it. */
function weightsOf(scores: number[], zeroes: number) {
  const peak = Math.max(...scores);
  const powers = scores.map((score) => Math.exp(score - peak));
  const total = powers.reduce((sum, power) => sum + power, 0);
  const isZeroed = (zeroes === 1 && peak === -Infinity) || (zeroes === 2 && Number.isNaN(total));
  return powers.map((power) => (isZeroed ? 0 : power / total));
}

/** An operand as it is stored, with NaN past its valid positions, and a way to read its rows. */
function operandOf(problem: Problem, which: number, shape: Shape, isValid: Element<boolean>) {
  const axes = problem.axes[which];
  const inStoredOrder = (list: Shape) => axes.map((_, axis) => list[axes.indexOf(axis)]);
  const storedShape = inStoredOrder(shape);
  const numbers = noise(countOf(shape), which + 1);
  const stored = new Float32Array(numbers.length);
  for (const [at, index] of indicesOf(shape).entries()) {
    numbers[at] = isValid(index) ? (problem.planted(which, index) ?? 2 * numbers[at]) : NaN;
    stored[offsetOf(inStoredOrder(index), storedShape)] = numbers[at];
  }
  const row = (entry: number, head: number, position: number) => {
    const own = Math.floor((head * shape[1]) / problem.heads);
    const start = offsetOf([entry, own, position, 0], shape);
    return numbers.subarray(start, start + shape[3]);
  };
  return { tensor: floats(storedShape, stored), row };
}

function caseOf(client: Client, changes: Partial<Problem>): Case {
  const problem = { ...PLAIN, ...changes };
  const { batch, heads, queries, keys, depth, valueDepth, scale, hiddenScore, zeroes } = problem;
  const countsOf = (entry: number) => problem.counts[entry] ?? [queries, keys];
  const hasQuery: Element<boolean> = ([entry, , query]) => query < countsOf(entry)[0];
  const hasKey: Element<boolean> = ([entry, , key]) => key < countsOf(entry)[1];
  const q = operandOf(problem, 0, [batch, heads, queries, depth], hasQuery);
  const k = operandOf(problem, 1, [batch, problem.keyHeads, keys, depth], hasKey);
  const v = operandOf(problem, 2, [batch, problem.valueHeads, keys, valueDepth], hasKey);
  const maskShape = [batch, ...problem.maskShape];

  const expected = indicesOf([batch, queries, heads]).flatMap(([entry, query, head]) => {
    if (!hasQuery([entry, head, query])) return new Array(valueDepth).fill(undefined);
    const asked = q.row(entry, head, query);
    const scores = Array.from({ length: countsOf(entry)[1] }, (_, key) => {
      const index = [entry, head, query, key].map((at, axis) => (maskShape[axis] > 1 ? at : 0));
      const product = k.row(entry, head, key).reduce((sum, x, at) => sum + x * asked[at], 0);
      return problem.isVisible(index) ? scale * product + problem.bias(index) : hiddenScore;
    });
    return weightsOf(scores, zeroes).reduce((sums, weight, key) => {
      const value = v.row(entry, head, key);
      return sums.map((sum, at) => sum + weight * value[at]);
    }, new Array(valueDepth).fill(0));
  });
  const operands = [
    ...[q, k, v].map(({ tensor }) => tensor),
    floats(maskShape, indicesOf(maskShape).map(problem.bias)),
    marks(maskShape, problem.isVisible),
    marks([batch, queries], ([entry, query]) => hasQuery([entry, 0, query])),
    marks([batch, keys], ([entry, key]) => hasKey([entry, 0, key])),
  ];
  const [queryAxes, keyAxes, valueAxes] = problem.axes;
  const call = {
    target: client.kernels.attention.target,
    operands,
    attributes: { scale, hiddenScore, zeroes: { int32: zeroes }, queryAxes, keyAxes, valueAxes },
    result: { dtype: 'float32', shape: [batch, queries, heads, valueDepth] } as const,
  };
  return { name: JSON.stringify(changes), call, expected };
}

const ORDERS = indicesOf([4, 4, 4, 4]).filter((axes) => new Set(axes).size === 4);
const wavy: Element<number> = (index) => 3 * Math.sin(offsetOf(index, [1, 5, 7, 11]));
const causal: Element<boolean> = ([, , query, key]) => key <= query;

const PROBLEMS: Record<string, Partial<Problem>[]> = {
  // Around each count of lanes, a block of queries and a chunk of keys.
  'at awkward sizes': [
    ...[1, 3, 4, 5, 8, 9, 16, 17, 31, 33, 64, 65].map((queries, at) => ({
      queries,
      keys: [1, 2, 7, 95, 96, 97, 193][at % 7],
      depth: 1 + 2 * at,
      valueDepth: 13 - at,
    })),
    { queries: 130, keys: 100, depth: 24, valueDepth: 24, scale: 0.2 },
    { keys: 0 },
    { queries: 0 },
  ],
  'in every layout': ORDERS.map((_, at) => ({
    batch: 2,
    axes: [0, 7, 13].map((shift) => ORDERS[(at + shift) % ORDERS.length]),
  })),
  'with heads that share keys and values': [
    { batch: 2, heads: 6, keyHeads: 2, valueHeads: 2 },
    { batch: 2, heads: 6, keyHeads: 3, valueHeads: 1 },
  ],
  'with a bias and a mask that repeat along any axes': indicesOf([2, 2, 2]).flatMap((isWhole) =>
    [-Infinity, -2].map((hiddenScore) => ({
      batch: 2,
      queries: 19,
      keys: 99,
      maskShape: [2, 19, 99].map((size, axis) => (isWhole[axis] ? size : 1)),
      bias: wavy,
      isVisible: (index) => wavy(index.toReversed()) < 2,
      hiddenScore,
    })),
  ),
  'when the greatest score comes early or late': [
    { queries: 70, keys: 70, maskShape: [1, 70, 70], isVisible: causal },
    { keys: 200, maskShape: [1, 1, 200], isVisible: ([, , , key]) => key > 195 },
    { keys: 200, maskShape: [1, 1, 200], bias: ([, , , key]) => (key < 100 ? -3e38 : 0) },
    { keys: 200, maskShape: [1, 1, 200], bias: ([, , , key]) => Math.min(0, 10 - key) },
  ],
  'past the valid positions': [
    {
      batch: 4,
      queries: 67,
      keys: 100,
      counts: [
        [66, 97],
        [0, 0],
        [3, 0],
        [1, 1],
      ],
    },
  ],
  'for each value of zeroes': [0, 1, 2].flatMap((zeroes) => [
    { zeroes, maskShape: [1, 5, 7], isVisible: ([, , query, key]) => key < query },
    { zeroes, maskShape: [1, 5, 1], bias: ([, , query]) => [-Infinity, Infinity, NaN][query] ?? 0 },
    ...indicesOf([3, 3]).map(
      ([operand, number]): Partial<Problem> => ({
        zeroes,
        maskShape: [1, 5, 7],
        isVisible: ([, , query, key]) => key < query,
        planted: (which, index) =>
          which === operand && index.join() === '0,1,2,1'
            ? [NaN, Infinity, -Infinity][number]
            : undefined,
      }),
    ),
  ]),
};

describeEachBuild((kernels) => {
  test.for(Object.keys(PROBLEMS))('agrees with plain arithmetic %s', (name) =>
    expectCases(kernels, (client) => PROBLEMS[name].map((x) => caseOf(client, x)), 2e-5),
  );

  test('refuses operands that do not fit', async () => {
    const client = await connect({ kernels });
    await expectRefusals(client, caseOf(client, {}).call, [
      [{ 0: zeros([2, 5, 3]) }, 'a rank of 4'],
      [{ 1: zeros([1, 2, 7, 4]) }, 'one depth'],
      [{ 1: zeros([2, 2, 7, 3]) }, 'one batch size'],
      [{ 1: zeros([1, 3, 7, 3]) }, 'heads must divide'],
      [{ 2: zeros([1, 2, 6, 4]) }, 'a value for each key'],
      [{ 3: zeros([1, 1, 4, 7]) }, 'must broadcast'],
      [{ 4: marks([1, 1, 5, 6]) }, 'must broadcast'],
      [{ 5: marks([1, 6]) }, 'validQueries must be [1, 5], but is [1, 6]'],
      [{ 6: marks([1, 8]) }, 'validKeys must be [1, 7], but is [1, 8]'],
      [{ result: { dtype: 'float32', shape: [1, 2, 5, 4] } }, 'result must be [1, 5, 2, 4]'],
      [{ attributes: { keyAxes: [0, 1, 2, 4] } }, 'each of 0 to 3'],
      [{ attributes: { keyAxes: [0, 1, 2] } }, 'each of 0 to 3'],
      [{ attributes: { zeroes: { int32: 3 } } }, 'zeroes must be'],
    ]);
  });
});
