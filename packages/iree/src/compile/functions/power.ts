// A float's power is 2^(y log₂ x). That multiplies the logarithm's error by up to a thousand, so both
// steps are taken in pairs. A result that the format can hold, such as 5³, then comes out exactly.

import type { Value } from '../block.js';
import {
  constantPair,
  headOf,
  ONE,
  type Pair,
  pairOf,
  product,
  rounded,
  series,
  sum,
} from './pairs.js';
import { factorial, formatOf, type Scalars, terms } from './scalars.js';

const LN_2 = 0xb17217f7d1cf79abc9e3b39803f2f6afn;
const LOG2_E = (ONE * ONE) / LN_2;

/** With the special cases of IEEE 754's `pow`. */
export function floatPower(scalars: Scalars, base: Value, exponent: Value): Value {
  const { abs, and, clamp, equal, hasSign, isNan, less, multiply, negateIf, or, select } = scalars;
  const magnitude = abs(base);
  // Any base but 1 has left the range by then.
  const limit = 2 ** (formatOf(base).fractionBits + 16);
  const times = pairOf(scalars, clamp(exponent, -limit, limit));
  const ordinary = exp2(scalars, product(scalars, log2(scalars, magnitude), times));

  const isZero = equal(magnitude, 0);
  const isExtreme = or(isZero, equal(magnitude, Infinity));
  const vanishes = scalars.apply('xor', isZero, less(exponent, 0));
  const extreme = select(vanishes, 0, scalars.constant(Infinity, base.element));
  const hasFraction = (x: Value): Value => less(scalars.apply('floor', x), x);
  const not = (flag: Value): Value => scalars.apply('not', flag);
  const isOdd = and(hasFraction(multiply(exponent, 0.5)), not(hasFraction(exponent)));
  const signed = negateIf(and(hasSign(base), isOdd), select(isExtreme, extreme, ordinary));

  const isComplex = and(and(hasSign(base), hasFraction(exponent)), not(isExtreme));
  const real = select(or(isComplex, or(isNan(base), isNan(exponent))), Number.NaN, signed);
  return select(or(equal(exponent, 0), equal(base, 1)), 1, real);
}

/** It wraps as multiplication does. A negative exponent gives the quotient, rounded toward zero. */
export function integerPower(scalars: Scalars, base: Value, exponent: Value): Value {
  const { and, constant, equal, less, multiply, or, select, shiftRight } = scalars;
  const width = Number(/\d+/.exec(base.element));
  let [result, square] = [constant(1, base.element), base];
  for (let bit = 0; bit < width; bit++) {
    result = select(equal(and(shiftRight(exponent, bit), 1), 0), result, multiply(result, square));
    square = multiply(square, square);
  }
  if (base.element.startsWith('u')) return result;
  return select(or(less(-1, exponent), equal(scalars.abs(base), 1)), result, 0);
}

export function exponential(scalars: Scalars, x: Value): Value {
  const { bias } = formatOf(x);
  const bounded = pairOf(scalars, scalars.clamp(x, -bias, bias));
  const power = exp2(scalars, product(scalars, bounded, constantPair(scalars, LOG2_E, x)));
  return scalars.select(scalars.isNan(x), x, power);
}

export function cubeRoot(scalars: Scalars, x: Value): Value {
  const { abs, and, hasSign, less, negateIf, select } = scalars;
  const third = constantPair(scalars, ONE / 3n, x);
  const root = exp2(scalars, product(scalars, log2(scalars, abs(x)), third));
  return select(and(less(0, abs(x)), less(abs(x), Infinity)), negateIf(hasSign(x), root), x);
}

/** Of a positive, finite number. */
function log2(scalars: Scalars, x: Value): Pair {
  const { add, bitsOf, constant, convert, divide, less, multiply, select, subtract } = scalars;
  const { bias, element, fractionBits } = formatOf(x);
  const isSubnormal = less(x, 2 ** (1 - bias));
  const bits = bitsOf(select(isSubnormal, multiply(x, 2 ** fractionBits), x));
  // x = 2^whole × m, with m from √½ to √2.
  const fromRoot = subtract(bits, bitsOf(constant(Math.SQRT1_2, element)));
  const shift = scalars.apply('shift_right_arithmetic', fromRoot, fractionBits);
  const m = scalars.fromBits(subtract(bits, scalars.shiftLeft(shift, fractionBits)));
  const whole = convert(select(isSubnormal, subtract(shift, fractionBits), shift), element);

  // ln m = 2 atanh s, where s = (m - 1) / (m + 1).
  const [above, below] = [subtract(m, 1), pairOf(scalars, constant(1, element), m)];
  const head = headOf(scalars, divide(above, add(m, 1)));
  const left = subtract(subtract(above, multiply(head, below.head)), multiply(head, below.tail));
  const s = { head, tail: divide(left, add(m, 1)) };
  const ratio = series(
    scalars,
    product(scalars, s, s),
    [2n * LOG2_E, (2n * LOG2_E) / 3n],
    terms(Math.ceil(fractionBits / 5), (n) => (2 * Math.LOG2E) / (2 * n + 5)),
  );
  return sum(scalars, { head: whole, tail: constant(0, element) }, product(scalars, s, ratio));
}

function exp2(scalars: Scalars, x: Pair): Value {
  const { abs, add, clamp, convert, less, multiply, powerOfTwo, select, subtract } = scalars;
  const { bias, fractionBits, integer } = formatOf(x.head);
  const limit = 2 * (bias - 2);
  const whole = scalars.apply('floor', add(clamp(rounded(scalars, x), -limit, limit), 0.5));
  const fraction = pairOf(scalars, subtract(x.head, whole), x.tail);
  const power = series(
    scalars,
    fraction,
    [ONE, LN_2, (LN_2 * LN_2) / ONE / 2n],
    terms(Math.ceil(fractionBits / 4), (n) => Math.LN2 ** (n + 3) / factorial(n + 3)),
  );
  const significand = select(less(abs(whole), limit), rounded(scalars, power), 1);
  // In two steps, since 2^whole itself may be out of range. Adding to the exponent's bits takes the
  // first, so that no compiler multiplies the two factors together.
  const half = convert(multiply(whole, 0.5), integer);
  const raised = add(scalars.bitsOf(significand), scalars.shiftLeft(half, fractionBits));
  const rest = subtract(convert(whole, integer), half);
  return multiply(scalars.fromBits(raised), powerOfTwo(rest));
}
