// The discrete Fourier transform. It expands to products with matrices, which every runtime has and does fast.

import type { DType } from '@tensorport/core';
import * as dims from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  fromSize,
  less,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { concat, narrow, reshape, transpose, withZeros } from '../ir/layout.js';
import { iota } from '../ir/literal.js';
import { dot, reduceInPlace } from '../ir/reduce.js';
import { axesFrom, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

/** A real part, and an imaginary one unless that is 0. */
type Complex = readonly [Value] | readonly [Value, Value];

/** The sign of the exponent: -1 for the forward transform. */
type Sign = -1 | 1;

/** Up to this length, one matrix costs less than the transposes of a split. */
const LONGEST_WHOLE = 64;
/** A prime length cannot be split. Past this, its matrix costs more than three longer transforms. */
const LONGEST_PRIME = 256;

const FOURIER = new Composite<{ readonly inverse: boolean }>({
  expand(node, { inverse }) {
    const x = operand(node);
    const [length, last] = [dims.exact(sizeOf(x, -2)), x.shape.length - 1];
    const parts = axesFrom(0, dims.exact(sizeOf(x, last))).map((at) =>
      fitted(reshape(narrow(x, last, at, 1), x.shape.slice(0, -1)), length),
    );
    const bins = spectrumOf(parts as [Value], inverse ? 1 : -1).map((part) =>
      fitted(part, sizeOf(node, -2)),
    );
    return concat(
      bins.map((part) => reshape(part, [...part.shape, 1])),
      last,
    );
  },

  call(node, { inverse }, { kernels: { fourier: kernel } }) {
    // One small matrix is as quick, unless it would tie the trace to its length.
    const length = sizeOf(operand(node), -2);
    const isOneProduct = dims.isNumber(length) && length <= LONGEST_WHOLE;
    if (!kernel || node.dtype !== 'float32' || isOneProduct) return undefined;
    return callStep(kernel, node.operands, { inverse }, node);
  },
});

/**
 * The first `bins` of the transform of `[...batch, length, parts]`, with no scaling: `[...batch, bins, 2]`.
 * The parts are a real one and perhaps an imaginary one, and the length is 1 or more.
 */
export function fourier(x: Value, bins: dims.Dim, inverse: boolean): Value {
  return FOURIER.make({ inverse }, [x], {
    dtype: x.dtype,
    shape: x.shape.toSpliced(-2, 2, bins, 2),
  });
}

/** Transforms along the last axis. */
function spectrumOf(x: Complex, sign: Sign): Complex {
  const [real, imaginary] = transform(x, sign) as [Value, Value];
  const length = dims.exact(sizeOf(real, -1));
  // The roots of these bins are ±1, so the real part of a signal adds nothing to their imaginary
  // part. Rounding would, and its sign would turn a phase of π into -π.
  const isPlain = isOwnMirror(length);
  const exact = x[1] ? plainSums(x[1], length) : 0;
  const rounding = elementwise('abs', subtract(imaginary, exact));
  // A steady signal's last bin cancels to 0. The rounding keeps imaginary / real from being NaN.
  const isCancelled = elementwise('and', isPlain, equal(real, 0));
  const isMended = elementwise('and', isPlain, less(rounding, Infinity));
  return [select(isCancelled, rounding, real), select(isMended, exact, imaginary)];
}

/** Which bins are their own mirror image: the first, and the middle one of an even length. */
export function isOwnMirror(length: dims.Dim): Value {
  const twice = multiply(iota('int64', [length], 0), 2);
  return elementwise('or', equal(twice, 0), equal(twice, fromSize('int64', length)));
}

/** The sum in the first bin, and in the others the sum with every second sign changed. */
function plainSums(x: Value, length: number): Value {
  const at = iota('int64', [length], 0);
  const sum = (terms: Value): Value => reduceInPlace(terms, 'add', [x.shape.length - 1]);
  const alternating = select(equal(elementwise('and', at, 1), 0), x, subtract(0, x));
  return select(equal(at, 0), sum(x), sum(alternating));
}

function transform(x: Complex, sign: Sign): Complex {
  const length = dims.exact(sizeOf(x[0], -1));
  let factor = length > LONGEST_WHOLE ? Math.floor(Math.sqrt(length)) : 1;
  while (length % factor !== 0) factor--;
  if (factor > 1) return cooleyTukey(x, factor, length / factor, sign);
  if (length > LONGEST_PRIME) return bluestein(x, length, sign);
  return product(x, roots(x[0].dtype, timesTable(length, length), length, sign), dot);
}

function eachPart(x: Complex, change: (part: Value) => Value): Complex {
  return x[1] ? [change(x[0]), change(x[1])] : [change(x[0])];
}

/** An axis, by default the last, cut to `length`, or extended with zeros. */
export function fitted(x: Value, length: dims.Dim, axis = x.shape.length - 1): Value {
  const spare = dims.subtract(length, sizeOf(x, axis));
  if (dims.less(spare, 0)) return narrow(x, axis, 0, length);
  return withZeros(x, axis, 0, spare);
}

/** Views the signal as a matrix, and transforms its columns and then its rows. */
function cooleyTukey(x: Complex, rows: number, columns: number, sign: Sign): Complex {
  const { shape, dtype } = x[0];
  const rank = shape.length;
  const flip = (part: Value): Value => transpose(part, [...axesFrom(0, rank - 1), rank, rank - 1]);
  const matrix = eachPart(x, (part) => reshape(part, [...shape.slice(0, -1), rows, columns]));
  const down = eachPart(transform(eachPart(matrix, flip), sign), flip);
  const twiddles = roots(dtype, timesTable(rows, columns), rows * columns, sign);
  const across = transform(product(down, twiddles, multiply), sign);
  return eachPart(across, (part) => reshape(flip(part), shape));
}

/** As jk = (j² + k² - (k - j)²) / 2, the transform is a convolution, which may have any length. */
function bluestein(x: Complex, length: number, sign: Sign): Complex {
  const size = 2 ** Math.ceil(Math.log2(2 * length));
  const chirp = (at: Value, way: number): Complex =>
    roots(x[0].dtype, multiply(at, at), 2 * length, way);
  const outer = chirp(iota('int64', [length], 0), sign);
  const at = iota('int64', [size], 0);
  const kernel = chirp(select(less(at, length), at, subtract(size, at)), -sign);
  const signal = eachPart(product(x, outer, multiply), (part) => fitted(part, size));
  const sums = transform(product(transform(signal, -1), transform(kernel, -1), multiply), 1);
  const scaled = eachPart(sums, (part) => divide(fitted(part, length), size));
  return product(scaled, outer, multiply);
}

function timesTable(rows: number, columns: number): Value {
  return multiply(iota('int64', [rows, columns], 0), iota('int64', [rows, columns], 1));
}

/**
 * exp(sign × 2πi × powers / order). Whole turns are taken off in integers, where that is exact, so an
 * angle is never more than π.
 */
function roots(dtype: DType, powers: Value, order: number, sign: number): Complex {
  const turns = divide(add(powers, Math.floor(order / 2)), order);
  const rest = subtract(powers, multiply(turns, order));
  const angles = multiply(convert(rest, dtype), (sign * 2 * Math.PI) / order);
  return [elementwise('cosine', angles), elementwise('sine', angles)];
}

function product([a, b]: Complex, factor: Complex, times: (x: Value, y: Value) => Value): Complex {
  const [c, d] = factor as [Value, Value];
  if (!b) return [times(a, c), times(a, d)];
  return [subtract(times(a, c), times(b, d)), add(times(a, d), times(b, c))];
}
