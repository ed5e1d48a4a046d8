// Samples of a float's whole range, and errors in units of its last place.

import { elementsOf, listOf } from './every-client.js';

export const FORMATS = {
  float16: { digits: 11, greatestExponent: 15 },
  bfloat16: { digits: 8, greatestExponent: 127 },
  float32: { digits: 24, greatestExponent: 127 },
  float64: { digits: 53, greatestExponent: 1023 },
};

export const count = (length, element) => Array.from({ length }, (_, at) => element(at));

/** Evenly spread from 0 to 1, with all their digits. */
export const fraction = (at) => (at * Math.SQRT2) % 1;

export const roundedTo = (dtype, values) => elementsOf(listOf(dtype, values));

export const leastNormal = (dtype) => 2 ** (1 - FORMATS[dtype].greatestExponent);

const greatest = (dtype) =>
  (2 - 2 ** (1 - FORMATS[dtype].digits)) * 2 ** FORMATS[dtype].greatestExponent;

/** Every binade, and more of those near 1, of the ends of eˣ and of multiples of π/2. */
export function wholeRange(dtype) {
  const { digits, greatestExponent } = FORMATS[dtype];
  const inBinades = (least, binades, each) =>
    count(binades * each, (at) => 2 ** (least + Math.floor(at / each)) * (1 + fraction(at)));
  const magnitudes = [
    ...[0, 1, leastNormal(dtype), greatest(dtype), Infinity, NaN],
    ...inBinades(1 - greatestExponent, 2 * greatestExponent, dtype === 'float64' ? 1 : 8),
    ...inBinades(-6, 14, 80),
    ...count(digits, (at) => [1 + 2 ** -at, 1 - 2 ** -at]).flat(),
    ...count(60, (at) => (greatestExponent + at / 20 - 1.5) * Math.LN2),
    ...count(100, (at) => (at ** 3 * Math.PI) / 2),
    // No float32 is closer to such a multiple.
    16367173 * 2 ** 72,
  ];
  return roundedTo(dtype, [...magnitudes, ...magnitudes.map((x) => -x)]);
}

/**
 * The first few of `actual` that are further from `expected` than `units` in the last place and than
 * `absolute`. A subnormal may be flushed.
 */
export function misses(dtype, actual, expected, { units, absolute = 0 }) {
  const nearest = roundedTo(dtype, expected);
  const isNear = (value, at) => {
    if (Object.is(value, nearest[at])) return true;
    const unit = 2 ** (Math.floor(Math.log2(Math.abs(nearest[at]))) + 1 - FORMATS[dtype].digits);
    const error = Math.abs(value - expected[at]);
    return error < Infinity && error <= Math.max(units * unit, absolute, leastNormal(dtype));
  };
  return expected
    .flatMap((wanted, at) => (isNear(actual[at], at) ? [] : [{ at, actual: actual[at], wanted }]))
    .slice(0, 3);
}
