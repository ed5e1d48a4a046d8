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
});
