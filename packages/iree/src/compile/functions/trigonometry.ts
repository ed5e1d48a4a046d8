// Circular functions of a float32. An angle is reduced in 32-bit integers, which every device has
// and no compiler rounds.

import type { Value } from '../block.js';
import { factorial, type Operand, type Scalars, terms } from './scalars.js';

/** The binary digits of 2/π, after one word of zeros. The largest float32 reads the last word. */
const TWO_OVER_PI = [
  0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
];

/** The exponent field at which a significand's digits start at the top of that table. */
const FIRST_EXPONENT = 120;

/** Taylor's series in the angle's square, from their second terms. They serve up to π/4. */
const SINE = terms(4, (n) => (-1) ** (n + 1) / factorial(2 * n + 3));
const COSINE = terms(5, (n) => (-1) ** (n + 1) / factorial(2 * n + 2));
/** The same for slopes up to 1/2. */
const ARCTANGENT = terms(10, (n) => (-1) ** (n + 1) / (2 * n + 3));

export function sine(scalars: Scalars, x: Value): Value {
  return scalars.negateIf(scalars.hasSign(x), turnedSine(scalars, reduced(scalars, x), 0));
}

export function cosine(scalars: Scalars, x: Value): Value {
  return turnedSine(scalars, reduced(scalars, x), 1);
}

export function tangent(scalars: Scalars, x: Value): Value {
  const angle = reduced(scalars, x);
  const ratio = scalars.divide(turnedSine(scalars, angle, 0), turnedSine(scalars, angle, 1));
  return scalars.negateIf(scalars.hasSign(x), ratio);
}

export function atan2(scalars: Scalars, y: Value, x: Value): Value {
  const { abs, add, divide, equal, hasSign, isNan, less, negateIf, or, select, subtract } = scalars;
  const [height, width] = [abs(y), abs(x)];
  const isSteep = less(width, height);
  const [short, long] = [select(isSteep, width, height), select(isSteep, height, width)];
  const slope = select(equal(short, 0), 0, select(equal(short, long), 1, divide(short, long)));
  const inOctant = arctangent(scalars, slope);
  const inQuadrant = select(isSteep, subtract(Math.PI / 2, inOctant), inOctant);
  const angle = negateIf(hasSign(y), select(hasSign(x), subtract(Math.PI, inQuadrant), inQuadrant));
  return select(or(isNan(x), isNan(y)), add(x, y), angle);
}

/** Of a slope from 0 to 1. A steep one is measured from the diagonal. */
function arctangent(scalars: Scalars, slope: Value): Value {
  const { add, divide, less, select, subtract } = scalars;
  const isSteep = less(0.5, slope);
  const angle = oddSeries(
    scalars,
    select(isSteep, divide(subtract(slope, 1), add(slope, 1)), slope),
    ARCTANGENT,
  );
  return select(isSteep, add(angle, Math.PI / 4), angle);
}

/** `x` plus the higher odd powers, which `coefficients` weigh. */
function oddSeries(
  { add, multiply, polynomial }: Scalars,
  x: Value,
  coefficients: readonly number[],
): Value {
  const square = multiply(x, x);
  return add(x, multiply(multiply(x, square), polynomial(square, coefficients)));
}

/** A magnitude as a number of quarter turns, and the sine and cosine of what is left. */
type Angle = Readonly<Record<'quarters' | 'sine' | 'cosine', Value>>;

function turnedSine(scalars: Scalars, angle: Angle, moreQuarters: number): Value {
  const { add, and, less, negateIf, select } = scalars;
  const quarters = add(angle.quarters, moreQuarters);
  const has = (bit: number): Value => less(0, and(quarters, bit));
  return negateIf(has(2), select(has(1), angle.cosine, angle.sine));
}

function reduced(scalars: Scalars, x: Value): Angle {
  const { abs, add, less, multiply, polynomial, select, shiftLeft, shiftRight, subtract } = scalars;
  const magnitude = abs(x);
  const [high, low] = quarterTurns(scalars, magnitude);
  // The low word counts as signed, so that a small negative rest loses nothing.
  const rounded = add(high, shiftRight(low, 31));
  const nearest = shiftRight(add(rounded, 2 ** 29), 30);
  const far = radians(scalars, subtract(rounded, shiftLeft(nearest, 30)), low);

  const isNear = less(magnitude, Math.PI / 4);
  const rest = select(isNear, magnitude, select(less(magnitude, Infinity), far, Number.NaN));
  const square = multiply(rest, rest);
  return {
    quarters: select(isNear, 0, nearest),
    sine: oddSeries(scalars, rest, SINE),
    cosine: add(1, multiply(square, polynomial(square, COSINE))),
  };
}

/**
 * `magnitude` × 2/π modulo 4, as two words with 62 bits of fraction. This is Payne and Hanek's method:
 * earlier digits of 2/π add only whole turns, and later ones add too little to matter.
 */
function quarterTurns(scalars: Scalars, magnitude: Value): [high: Value, low: Value] {
  const { add, and, constant, equal, multiply, or, select, shiftLeft, shiftRight, subtract } =
    scalars;
  const bits = scalars.bitsOf(magnitude);
  const significand = or(and(bits, 2 ** 23 - 1), 2 ** 23);
  const skipped = subtract(shiftRight(bits, 23), FIRST_EXPONENT);
  const [word, shift] = [shiftRight(skipped, 5), and(skipped, 31)];
  const wordAt = (offset: number): Value =>
    TWO_OVER_PI.slice(offset, offset + 5)
      .map((digits) => constant(digits | 0, 'i32'))
      .reduce((others, digits, at) => select(equal(word, at), digits, others));
  const words = [0, 1, 2, 3].map(wordAt);
  const [first, second, third] = [0, 1, 2].map((at) =>
    or(
      shiftLeft(words[at] as Value, shift),
      shiftRight(words[at + 1] as Value, subtract(32, shift)),
    ),
  ) as [Value, Value, Value];

  const [a, b] = [multiply(significand, second), highProduct(scalars, significand, third)];
  const low = add(a, b);
  // `b` is below 2²⁴, so the sum carries just when it loses the top bit of `a`.
  const carry = shiftRight(and(a, scalars.apply('not', low)), 31);
  const high = add(multiply(significand, first), highProduct(scalars, significand, second));
  return [add(high, carry), low];
}

/** The upper word of the product of two unsigned words. */
function highProduct({ add, and, multiply, shiftRight }: Scalars, a: Value, b: Value): Value {
  const upper = (x: Operand): Value => shiftRight(x, 16);
  const lower = (x: Operand): Value => and(x, 0xffff);
  const middle = add(multiply(upper(a), lower(b)), upper(multiply(lower(a), lower(b))));
  const other = add(multiply(lower(a), upper(b)), lower(middle));
  return add(multiply(upper(a), upper(b)), add(upper(middle), upper(other)));
}

/** `high` × 2⁻³⁰ + `low` × 2⁻⁶² quarter turns. */
function radians({ add, convert, multiply, subtract }: Scalars, high: Value, low: Value): Value {
  const unit = Math.PI / 2 ** 31;
  const coarse = convert(high, 'f32');
  const lost = convert(subtract(high, convert(coarse, 'i32')), 'f32');
  const fine = multiply(add(lost, multiply(convert(low, 'f32'), 2 ** -32)), unit);
  return add(multiply(coarse, unit), add(fine, multiply(coarse, unit - Math.fround(unit))));
}
