import type { Value } from '../block.js';
import { formatOf, type Scalars } from './scalars.js';

/** The exact remainder of floats, by long division of their significands. */
export function remainder(scalars: Scalars, a: Value, b: Value): Value {
  const { abs, add, and, bitsOf, convert, less, multiply, select, shiftLeft, subtract } = scalars;
  const { bias, element, fractionBits, integer } = formatOf(a);
  const partsOf = (x: Value): Record<'exponent' | 'significand', Value> => {
    const bits = bitsOf(abs(x));
    const exponent = scalars.apply('maximum', scalars.shiftRight(bits, fractionBits), 1);
    return {
      exponent,
      significand: subtract(bits, shiftLeft(subtract(exponent, 1), fractionBits)),
    };
  };
  const [dividend, divisor] = [partsOf(a), partsOf(b)];
  const modulus = scalars.apply('maximum', divisor.significand, 1);
  // As many as fit between a significand and the sign.
  const bitsPerStep = Number(integer.slice(1)) - fractionBits - 2;
  let gap = scalars.apply('maximum', subtract(dividend.exponent, divisor.exponent), 0);
  let rest = dividend.significand;
  for (let done = 0; done < 2 * bias; done += bitsPerStep) {
    const step = scalars.apply('minimum', gap, bitsPerStep);
    rest = scalars.apply('remainder', shiftLeft(rest, step), modulus);
    gap = subtract(gap, step);
  }
  // The exponent's bits are lowered, so that no compiler merges two factors into a subnormal one.
  const lowered = subtract(
    bitsOf(convert(rest, element)),
    BigInt(fractionBits) << BigInt(fractionBits),
  );
  const unit = scalars.powerOfTwo(add(divisor.exponent, -bias));
  const magnitude = select(less(0, rest), multiply(scalars.fromBits(lowered), unit), 0);
  const result = select(less(abs(a), abs(b)), a, scalars.negateIf(scalars.hasSign(a), magnitude));
  const isDefined = and(less(abs(a), Infinity), less(0, abs(b)));
  return select(isDefined, result, Number.NaN);
}
