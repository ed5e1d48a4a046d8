// The vector routines of float32, against the same functions in float64.

import { createClient } from '@tensorport/core';
import { afterAll, describe, expect, test } from 'vitest';
import cpu from '../src/index.js';
import { Writer } from './writer.js';

/** Φ(-d), by its series near 0 and by its continued fraction beyond. */
function tail(d: number): number {
  const density = Math.exp((-d * d) / 2) / Math.sqrt(2 * Math.PI);
  if (d < 3) return 0.5 - density * series(d);
  let fraction = d;
  for (let depth = 60; depth > 0; depth--) fraction = d + depth / fraction;
  return density / fraction;
}

function series(d: number): number {
  let sum = 1;
  for (let term = 50; term > 0; term--) sum = 1 + (sum * d * d) / (2 * term + 1);
  return d * sum;
}

function erf(x: number): number {
  if (Math.abs(x) > 2) return Math.sign(x) * (1 - 2 * tail(Math.abs(x) * Math.SQRT2));
  return (2 * Math.exp(-x * x) * series(x * Math.SQRT2)) / Math.sqrt(2 * Math.PI);
}

const weightedTail = (d: number): number => (d === Infinity ? 0 : d * tail(d));

/** Where it underflows below zero, and at -∞, it is positive 0. */
function gelu(x: number): number {
  const y = Math.max(x, -0) - weightedTail(Math.abs(x));
  return x < 0 && Math.fround(y) === 0 ? 0 : y;
}

/** Each with the most units in the last place that it may be off. */
const FUNCTIONS: [string, (x: number) => number, number][] = [
  ['sqrt', Math.sqrt, 0.5],
  ['rsqrt', (x) => 1 / Math.sqrt(x), 1.5],
  ['floor', Math.floor, 0],
  ['ceil', Math.ceil, 0],
  ['round', (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)), 0],
  ['exponential', Math.exp, 1],
  ['expm1', Math.expm1, 4],
  ['log', Math.log, 1],
  ['log1p', Math.log1p, 3],
  ['logistic', (x) => 1 / (1 + Math.exp(-x)), 3],
  ['tanh', Math.tanh, 3],
  ['erf', erf, 3],
  ['normalTail', weightedTail, 7],
  ['gelu', gelu, 7],
  ['sine', Math.sin, 3],
  ['cosine', Math.cos, 3],
];

const count = (length: number, element: (at: number) => number): number[] =>
  Array.from({ length }, (_, at) => element(at));

/** Every binade with the subnormals, and more near 1, the ends of eˣ and multiples of π/2. */
const MAGNITUDES = Float32Array.from([
  ...[0, 0.5, 1, 1.5, 2.5, 2 ** 23 - 0.5, 2 ** -149, 3.4028234e38, Infinity, Number.NaN],
  ...new Float32Array(Uint32Array.from(count(16_000, (at) => at * 133_693)).buffer),
  ...count(8000, (at) => at * 0.00201),
  ...count(2000, (at) => 85 + at * 0.01),
  ...count(2000, (at) => (Math.round(1.008 ** at) * Math.PI) / 2),
]);
const NUMBERS = Float32Array.from([...MAGNITUDES, ...MAGNITUDES.map((x) => -x)]);

const SECOND_OPERANDS = [
  0,
  2 ** -149,
  1e-3,
  0.5,
  1,
  2,
  2.2,
  3,
  41,
  1e4,
  2 ** 24 - 1,
  1e30,
  Infinity,
]
  .flatMap((y) => [y, -y])
  .concat(Number.NaN);

/** C's `pow`, which differs from JavaScript's at 1 and -1. */
function power(x: number, y: number): number {
  return x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;
}

const FUNCTIONS_OF_TWO: [string, (x: number, y: number) => number, number][] = [
  ['power', power, 0.501],
  ['atan2', Math.atan2, 4],
];

function unitsBetween(actual: number, exact: number): number {
  const nearest = Math.fround(exact);
  if (Object.is(actual, nearest)) return 0;
  if (actual === nearest || !Number.isFinite(actual - nearest)) return Infinity;
  const unit = 2 ** Math.max(Math.floor(Math.log2(Math.abs(nearest))) - 23, -149);
  return Math.abs(actual - exact) / unit;
}

describe.for(['avx512', 'avx2', 'sse4', 'baseline'] as const)('on %s', async (kernels) => {
  const client = await createClient(cpu, { kernels }).catch(() => undefined);
  afterAll(() => client?.dispose());

  test.for(FUNCTIONS)('%s is accurate, wherever an element lies', async (row, { skip }) => {
    if (!client) return skip(`this CPU lacks ${kernels}`);
    const [name, exact, units] = row;
    const data = name === 'normalTail' ? MAGNITUDES : NUMBERS;
    const writer = new Writer();
    const x = writer.parameter('float32', [data.length]);
    const backward = writer.step({ kind: 'slice', starts: [data.length - 1], steps: [-1] }, [x]);
    using executable = await client.compile(
      writer.program(writer.apply(name, x), writer.apply(name, backward)),
    );
    using results = await executable.run([{ dtype: 'float32', shape: [data.length], data }]);
    const [plain, reversed] = (await Promise.all(results.map((y) => y.read()))) as Float32Array[];

    const misses = [...data].filter((x, at) => !(unitsBetween(plain[at], exact(x)) <= units));
    expect(misses.slice(0, 5)).toEqual([]);
    expect(reversed.reverse().findIndex((y, at) => !Object.is(y, plain[at]))).toBe(-1);
  });

  test.for(FUNCTIONS_OF_TWO)('%s is accurate', async ([name, exact, units], { skip }) => {
    if (!client) return skip(`this CPU lacks ${kernels}`);
    const some = [...MAGNITUDES].filter((_, at) => at < 10 || at % 29 === 0);
    const firsts = [...some, 1 + 2 ** -23, 1 - 2 ** -24].flatMap((x) => [x, -x]);
    const x = Float32Array.from(SECOND_OPERANDS.flatMap(() => firsts));
    const y = Float32Array.from(SECOND_OPERANDS.flatMap((second) => firsts.map(() => second)));
    const writer = new Writer();
    const operands = [x, y].map(({ length }) => writer.parameter('float32', [length]));
    using executable = await client.compile(writer.program(writer.apply(name, ...operands)));
    using results = await executable.run(
      [x, y].map((data) => ({ dtype: 'float32', shape: [data.length], data })),
    );
    const actual = (await results[0].read()) as Float32Array;

    const misses = count(x.length, (at) => at)
      .filter((at) => !(unitsBetween(actual[at], exact(x[at], y[at])) <= units))
      .map((at) => [x[at], y[at], actual[at]]);
    expect(misses.slice(0, 5)).toEqual([]);
  });
});
