// Tensors of 8-bit codes with one scale and one zero point, as the QLinear operators take them.

import { badFile } from '@tensorport/graph';
import { add, convert, divide, scalar, splatOf, type Value } from '@tensorport/graph/ir';
import { checkCodes } from '../../integer-product.js';
import { dequantizeKnown, nearestCodes, quantizeKnown } from '../../known-mapping.js';
import { fromCodes, perTensor, toCodes } from '../../scales.js';

/** What codes stand for: `real = (code - zero) * scale`. Both are scalars. */
export interface Mapping {
  readonly scale: Value;
  /** It has the dtype of the codes. */
  readonly zero: Value;
}

/** The mapping of codes with the dtype of `like`. A zero point that is left out is 0. */
export function mappingOf(like: Value, scale: Value | undefined, zero: Value | undefined): Mapping {
  if (!scale) throw badFile('it lacks one of its scales');
  if (scale.dtype !== 'float32') throw badFile(`a scale must be float32, not ${scale.dtype}`);
  checkCodes(zero ?? like, like);
  return { scale: perTensor(scale), zero: zero ? perTensor(zero) : scalar(like.dtype, 0) };
}

/** The real numbers, in float32. */
export function realOf(codes: Value, { scale, zero }: Mapping): Value {
  checkCodes(zero, codes);
  return dequantizeKnown(codes, scale, zero) ?? fromCodes(codes, scale, zero);
}

/** The nearest codes, as QuantizeLinear gives them. */
export function quantized(real: Value, { scale, zero }: Mapping): Value {
  return (
    quantizeKnown(real, zero.dtype, scale, zero) ?? toCodes(divide(real, scale), zero.dtype, zero)
  );
}

/** Adds the zero point before it rounds, so that a tie goes to the even code and not the even step. */
export function roundedLast(steps: Value, { zero }: Mapping): Value {
  return nearestCodes(add(steps, convert(zero, 'float32')), zero.dtype);
}

/** The codes for the same real numbers under another mapping. */
export function remapped(codes: Value, from: Mapping, to: Mapping): Value {
  const isSame = (x: Value, y: Value): boolean => x === y || (splatOf(x) ?? NaN) === splatOf(y);
  checkCodes(codes, to.zero);
  if (isSame(from.scale, to.scale) && isSame(from.zero, to.zero)) return codes;
  return quantized(realOf(codes, from), to);
}
