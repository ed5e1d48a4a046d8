// Elements in plain JavaScript: a bigint for an integer or a bool, a number for a float, and a pair for
// a complex number.

import { hostTensor, toFloat32 } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { isFloat, rangeOf } from '../src/ir/index.js';

export const isComplex = (dtype) => DTYPES[dtype].kind === 'complex';

export const toHost = (dtype, shape, elements) => hostTensor(dtype, shape, elements.flat());

export function fromHost(tensor) {
  const { dtype, data } = tensor;
  if (isComplex(dtype)) {
    return Array.from({ length: data.length / 2 }, (_, at) => [data[2 * at], data[2 * at + 1]]);
  }
  const isCoded = DTYPES[dtype].bits < 32;
  return Array.from(isCoded ? toFloat32(tensor) : data, isFloat(dtype) ? Number : BigInt);
}

/** Rounds or wraps exact results to what `dtype` holds. */
export function held(dtype, elements) {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'bool') return elements.map((x) => (x ? 1n : 0n));
  if (kind === 'signed') return elements.map((x) => BigInt.asIntN(bits, x));
  if (kind === 'unsigned') return elements.map((x) => BigInt.asUintN(bits, x));
  const numbers =
    dtype === 'float4e2m1' ? elements.map((x) => (Number.isNaN(x) ? -0 : x)) : elements;
  return fromHost(toHost(dtype, [elements.length], numbers));
}

/** An element as one that `held` can round to `dtype`. */
export function converted(x, dtype) {
  if (isComplex(dtype)) return Array.isArray(x) ? x : [Number(x), 0];
  if (Array.isArray(x)) return converted(x[0], dtype);
  if (isFloat(dtype))
    return typeof x === 'bigint' && dtype === 'float32' ? roundedToOdd(x) : Number(x);
  if (typeof x === 'bigint') return x;
  const [least, greatest] = rangeOf(dtype);
  if (x <= least) return least;
  return x >= greatest ? greatest : BigInt(Math.trunc(x || 0));
}

/** A double that rounds to the same float32 as `x`. */
function roundedToOdd(x) {
  const isLong = x >= 2n ** 53n || x <= -(2n ** 53n);
  return Number(isLong && x % 4096n !== 0n ? (x & -4096n) | 2048n : x);
}

const BOTH = {
  negate: (a) => -a,
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  equal: (a, b) => a === b,
  notEqual: (a, b) => a !== b,
  less: (a, b) => a < b,
  lessOrEqual: (a, b) => a <= b,
};

const ON_FLOATS = {
  ...BOTH,
  abs: Math.abs,
  sign: Math.sign,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  round: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  maximum: Math.max,
  minimum: Math.min,
};

const onIntegers = (bits) => ({
  ...BOTH,
  abs: (a) => (a < 0n ? -a : a),
  sign: (a) => BigInt(Math.sign(Number(a))),
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  maximum: (a, b) => (a - b > 0n ? a : b),
  minimum: (a, b) => (a - b < 0n ? a : b),
  shiftLeft: (a, b) => (b < 0n || b >= bits ? 0n : a << b),
  shiftRight: (a, b) => (b < 0n || b >= bits ? 0n : BigInt.asUintN(bits, a) >> b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
});

const ON_COMPLEX = {
  negate: ([a, b]) => [-a, -b],
  add: ([a, b], [c, d]) => [a + c, b + d],
  subtract: ([a, b], [c, d]) => [a - c, b - d],
  equal: ([a, b], [c, d]) => a === c && b === d,
  notEqual: ([a, b], [c, d]) => a !== c || b !== d,
};

/** The operations on `dtype` whose results are exact, or rounded once. */
export function operationsOn(dtype) {
  if (isComplex(dtype)) return ON_COMPLEX;
  return isFloat(dtype) ? ON_FLOATS : onIntegers(DTYPES[dtype].bits);
}
