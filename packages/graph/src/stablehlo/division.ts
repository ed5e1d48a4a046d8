// A true quotient of floats, on devices whose own may be a few units off in its last place.

import type { DType } from '@tensorport/core';
import type { Elementwise } from '../ir/value.js';
import { apply } from './elementwise.js';
import type { Register, Type, Writer } from './writer.js';

/** What a division is written with. */
export interface Division {
  readonly writer: Writer;
  readonly hasFloat64: boolean;
  /** The same numbers, hidden from the compiler. */
  fence(x: Register): Register;
  /** Takes what has the divisor's shape to the dividend's. */
  repeat(x: Register): Register;
}

type Pair = [Register, Register];

// Masks for the bits of a float32, and the bits of 1.
const [SIGN, EXPONENT, FRACTION, ONE] = [-0x80000000, 0x7f800000, 0x007fffff, 0x3f800000];

/** Keeps 12 significant bits, so that a product of two such parts is exact. */
const UPPER_PART = -0x1000;

/** `divisor` is fenced, and not yet repeated. */
export function quotient(dividend: Register, divisor: Register, division: Division): Register {
  const { writer, hasFloat64, repeat } = division;
  const { dtype } = dividend;
  if (dtype === 'float64') return direct(dividend, repeat(divisor), writer);
  const [a, b] = [converted(writer, dividend, 'float32'), converted(writer, divisor, 'float32')];
  // Float32 has over twice the bits of a narrower float, so rounding a second time does no harm.
  return converted(writer, (hasFloat64 ? throughFloat64 : refined)(a, b, division), dtype);
}

/** XLA multiplies by the reciprocal of a divisor that repeats, so this one depends on the dividend. */
function direct(a: Register, b: Register, writer: Writer): Register {
  const isNumber = apply(writer, 'equal', [a, a], { dtype: 'bool', shape: a.shape });
  return apply(writer, 'divide', [a, apply(writer, 'select', [isNumber, b, a], a)], a);
}

/**
 * A quotient of two float32 is never within 2⁻⁴⁹ of a tie, so a float64 that is a few units off
 * still rounds to it. A division of the two widened operands would be narrowed again by LLVM.
 */
function throughFloat64(a: Register, b: Register, { writer, fence, repeat }: Division): Register {
  const [dividend, divisor] = [converted(writer, a, 'float64'), converted(writer, b, 'float64')];
  const inverse = apply(writer, 'divide', [fence(writer.constant(divisor, [1])), divisor], divisor);
  const product = apply(writer, 'multiply', [dividend, repeat(inverse)], dividend);
  return converted(writer, product, 'float32');
}

/**
 * Divides the significands, corrects that quotient by its remainder, and puts the exponent back.
 * Where a number is not normal, the device's own quotient stands.
 */
function refined(a: Register, divisor: Register, { writer, repeat }: Division): Register {
  const b = repeat(divisor);
  const [integers, marks] = [{ ...a, dtype: 'int32' } as const, { ...a, dtype: 'bool' } as const];
  const op = (name: Elementwise, x: Register, y: Register | number, type: Type = x): Register =>
    apply(writer, name, [x, typeof y === 'number' ? writer.constant(x, [y]) : y], type);
  const toBits = (x: Register): Register => writer.write('bitcast_convert', [x], integers);
  const toFloat = (bits: Register): Register => writer.write('bitcast_convert', [bits], a);
  const field = (x: Register, mask: number): Register => op('and', toBits(x), mask);
  const partsOf = (x: Register): Register[] => {
    const upper = toFloat(field(x, UPPER_PART));
    return [upper, op('subtract', x, upper)];
  };

  const [x, y] = [a, b].map((x) => toFloat(op('or', field(x, FRACTION), ONE))) as Pair;
  const rough = op('divide', x, y);
  const remainder = partsOf(rough)
    .flatMap((left) => partsOf(y).map((right) => op('multiply', left, right)))
    .reduce((rest, product) => op('subtract', rest, product), x);
  const significand = op('add', rough, op('divide', remainder, y));

  const exponents: Pair = [field(a, EXPONENT), field(b, EXPONENT)];
  const magnitude = op('add', toBits(significand), op('subtract', ...exponents));
  const result = toFloat(op('or', magnitude, op('xor', field(a, SIGN), field(b, SIGN))));
  const areNormal = [...exponents, magnitude]
    .flatMap((bits) => [
      op('less', writer.constant(bits, [FRACTION]), bits, marks),
      op('less', bits, EXPONENT, marks),
    ])
    .reduce((all, one) => op('and', all, one));
  return apply(writer, 'select', [areNormal, result, op('divide', a, b)], a);
}

function converted(writer: Writer, x: Register, dtype: DType): Register {
  return x.dtype === dtype ? x : writer.write('convert', [x], { dtype, shape: x.shape });
}
