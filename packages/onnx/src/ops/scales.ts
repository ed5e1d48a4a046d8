// The map between real numbers and their quantized codes: `real = (code - zero) * scale`.

import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  describe,
  divide,
  dynamicQuantization,
  elementwise,
  equal,
  gather,
  iota,
  isFloat,
  isInteger,
  multiply,
  rangeOf,
  reshape,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import { cast, clamp } from './rounding.js';

/** Whether a scale or a zero point is one number for the whole tensor. */
export function isPerTensor({ shape }: Value): boolean {
  return shape.length <= 1 && shape.every((size) => dims.equal(size, 1));
}

export function perTensor(parameter: Value): Value {
  if (isPerTensor(parameter)) return reshape(parameter, []);
  throw invalid(`it needs one number where it has ${describe(parameter)}`);
}

/** A scale or a zero point for each element of `x`: one for all, for each place on `axis`, or for each block. */
export function spread(parameter: Value, x: Value, along: number, blockSize = 0): Value {
  if (blockSize < 0) throw badFile(`the size of a block must be positive, but is ${blockSize}`);
  if (isPerTensor(parameter)) return perTensor(parameter);
  const axis = axisIn(x.shape.length, along);
  const size = sizeOf(x, axis);
  const expected = blockSize ? x.shape.with(axis, dims.ceilDivide(size, blockSize)) : [size];
  if (!dims.equalShapes(parameter.shape, expected)) {
    throw invalid(
      `a scale or zero point must have the shape ${dims.format(expected)}, not ${dims.format(parameter.shape)}`,
    );
  }
  if (!blockSize) return broadcast(parameter, x.shape, [axis]);
  return gather(parameter, divide(iota('int32', [size], 0), blockSize), axis);
}

/** The code of `steps`, which is a float32 that has been divided by its scale. */
export function toCodes(steps: Value, dtype: DType, zero?: Value, saturates = true): Value {
  if (DTYPES[dtype].bits > (isInteger(dtype) ? 16 : 8) || dtype === 'bool') {
    throw badFile(`it cannot quantize to ${dtype}`);
  }
  const shifted = (x: Value): Value => (zero ? add(x, convert(zero, x.dtype)) : x);
  if (isFloat(dtype)) return cast(shifted(steps), dtype, saturates);
  const [least, greatest] = rangeOf(dtype).map(Number) as [number, number];
  const codes = clamp(shifted(elementwise('round', steps)), least, greatest);
  // NaN gets the least code, as in onnxruntime. A cast makes it 0.
  return cast(least === 0 ? codes : select(equal(codes, codes), codes, least), dtype);
}

/** The real numbers, in float32. */
export function fromCodes(codes: Value, scale: Value, zero?: Value): Value {
  const real = (x: Value): Value => convert(x, 'float32');
  return multiply(zero ? subtract(real(codes), real(zero)) : real(codes), real(scale));
}

/** Codes in uint8, with the scale and the zero point that just cover `x` and 0. */
export function quantizeDynamically(x: Value): [codes: Value, scale: Value, zero: Value] {
  if (x.dtype !== 'float32') throw badFile(`it cannot take ${x.dtype}`);
  return dynamicQuantization(x);
}

/** The codes of integer sums, whose own scale is the product of `left` and `right`. `place` fits that to the sums. */
export function requantize(
  sums: Value,
  left: Value,
  right: Value,
  scale: Value,
  zero: Value,
  place = (factor: Value): Value => factor,
): Value {
  const real = (x: Value): Value => convert(x, 'float32');
  const factor = divide(multiply(real(left), real(right)), real(perTensor(scale)));
  return toCodes(multiply(real(sums), place(factor)), zero.dtype, perTensor(zero));
}
