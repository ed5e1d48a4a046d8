// Exact arithmetic on numbers as JSON spells them.

/** `digits` over ten to the power of `places`, which may be negative. */
interface Decimal {
  readonly digits: bigint;
  readonly places: number;
}

/** The shortest decimal that parses to this finite number. */
export function decimalOf(value: number): Decimal {
  const [mantissa = '', exponent] = value.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), places: fraction.length - Number(exponent) };
}

/** How many units of the last of so many places a number has, rounded up or down. */
export function scaled(value: number, places: number, rounding: 1 | -1): bigint {
  const { digits, places: own } = decimalOf(value);
  if (own <= places) return digits * 10n ** BigInt(places - own);
  return divide(digits, 10n ** BigInt(own - places), rounding);
}

/** `divisor` is positive. */
export function divide(dividend: bigint, divisor: bigint, rounding: 1 | -1): bigint {
  const isShort = (dividend % divisor) * BigInt(rounding) > 0n;
  return dividend / divisor + (isShort ? BigInt(rounding) : 0n);
}

export function isMultiple(value: number, factor: number): boolean {
  const places = Math.max(decimalOf(value).places, decimalOf(factor).places);
  return scaled(value, places, 1) % scaled(factor, places, 1) === 0n;
}

export function greatestDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestDivisor(b, a % b);
}

/** The next double above or below. */
export function adjacent(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  const doubles = Float64Array.of(value);
  const bits = new BigInt64Array(doubles.buffer);
  bits[0] = (bits[0] as bigint) + BigInt(direction * Math.sign(value));
  return doubles[0] as number;
}
