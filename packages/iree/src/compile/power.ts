// IREE computes a float's power from the base's logarithm, so a negative base gives NaN. These
// operations give it the magnitude, and restore the sign. They use no constant, because the sizes
// may be dynamic.

import type { Block, Value } from './block.js';

/** `base` to the power `exponent`, from `ofMagnitude`, which is that power of its absolute value. */
export function signedPower(block: Block, base: Value, exponent: Value, ofMagnitude: Value): Value {
  const flags = { ...base, element: 'i1' };
  const number = (name: string, ...operands: Value[]) => block.add(name, operands, base);
  const flag = (name: string, ...operands: Value[]) => block.add(name, operands, flags);
  const isBelowZero = (value: Value) => block.compare(value, 'LT', number('abs', value));
  const hasFraction = (value: Value) => block.compare(number('floor', value), 'LT', value);

  // An exponent of zero makes `half` NaN, which has no fraction, and so counts as even.
  const one = number('abs', number('sign', exponent));
  const half = number('divide', exponent, number('add', one, one));
  const isFractional = hasFraction(exponent);
  const isOdd = flag('and', hasFraction(half), flag('not', isFractional));
  const isNegative = isBelowZero(base);
  // Only its reciprocal shows the sign of a zero.
  const hasSign = flag('or', isNegative, isBelowZero(number('divide', one, base)));
  const negated = number('negate', ofMagnitude);
  const signed = number('select', flag('and', hasSign, isOdd), negated, ofMagnitude);

  const isComplex = flag('and', flag('and', isNegative, isFractional), flag('is_finite', base));
  const real = number('select', isComplex, number('sqrt', base), signed);
  // The logarithm of zero or infinity also spoils the zeroth power, which is one for any base.
  const isZeroth = block.compare(exponent, 'EQ', number('negate', exponent));
  return number('select', isZeroth, number('convert', isZeroth), real);
}
