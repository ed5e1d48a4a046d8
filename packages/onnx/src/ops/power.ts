import { DTYPES } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import {
  broadcast,
  broadcastShapes,
  convert,
  elementwise,
  equal,
  isInteger,
  less,
  maximum,
  minimum,
  multiply,
  scalar,
  select,
  splatOf,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';

/** Whole numbers below this are exact in any float that powers are taken in. */
const SMALL = 2 ** 11;

/** The result has the dtype of `base`, which `exponent` need not share. */
export function power(base: Value, exponent: Value): Value {
  const known = splatOf(exponent);
  const isSmall = known !== undefined && Number.isInteger(known) && Math.abs(known) < SMALL;
  const x = broadcast(base, broadcastShapes([base.shape, exponent.shape]));
  if (x.dtype === 'bool') throw badFile('it cannot take bool');
  if (isSmall && known > 0 && (isInteger(x.dtype) || known <= 3)) return repeated(x, known);
  if (isInteger(x.dtype)) {
    return isInteger(exponent.dtype) ? integerPower(x, exponent) : truncatedPower(x, exponent);
  }
  return widened(x, (wide) => {
    if (isInteger(exponent.dtype) && !isSmall) return wholePower(wide, exponent);
    // A power magnifies the rounding of its exponent.
    const isFiner = exponent.dtype === 'float64' && wide.dtype === 'float32' && !isSmall;
    return convert(
      floatPower(convert(wide, isFiner ? 'float64' : wide.dtype), exponent),
      wide.dtype,
    );
  });
}

function floatPower(x: Value, exponent: Value): Value {
  return elementwise('power', x, convert(exponent, x.dtype));
}

function repeated(x: Value, times: number): Value {
  if (times === 1) return x;
  const root = repeated(x, Math.floor(times / 2));
  return times % 2 === 0 ? multiply(root, root) : multiply(multiply(root, root), x);
}

/** A float would round a long integer, and lose whether it is odd. It holds each of these two parts. */
function wholePower(x: Value, exponent: Value): Value {
  if (DTYPES[exponent.dtype].bits <= 16) return floatPower(x, exponent);
  const low = elementwise('remainder', exponent, SMALL);
  return multiply(floatPower(x, subtract(exponent, low)), floatPower(x, low));
}

/**
 * It wraps as multiplication does, and a negative exponent gives the quotient, rounded toward zero.
 * XLA's own reads only six bits of the exponent.
 */
function integerPower(x: Value, exponent: Value): Value {
  let [result, square] = [scalar(x.dtype, 1), x];
  for (let bit = 0; bit < DTYPES[exponent.dtype].bits; bit++) {
    const digit = elementwise('and', elementwise('shiftRight', exponent, bit), 1);
    result = multiply(result, select(equal(digit, 0), 1, square));
    square = multiply(square, square);
  }
  const isFraction = elementwise(
    'and',
    less(exponent, 0),
    elementwise('notEqual', elementwise('abs', x), 1),
  );
  return select(isFraction, 0, result);
}

/** A whole exponent is taken as an integer, since not even a float64 holds every int64. */
function truncatedPower(x: Value, exponent: Value): Value {
  const wide = convert(exponent, 'float64');
  // Every greater float is even, and wraps any base to 0 or 1 as this does.
  const bounded = minimum(maximum(wide, -(2 ** 62)), 2 ** 62);
  const isWhole = equal(elementwise('floor', wide), wide);
  const whole = integerPower(x, convert(select(isWhole, bounded, 0), 'int64'));
  return select(isWhole, whole, convert(floatPower(convert(x, 'float64'), wide), x.dtype));
}
