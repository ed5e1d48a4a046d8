// Codes whose one scale and one zero point the tracer knows. The passes can compute on those.

import type { DType } from '@tensorport/core';
import {
  type CodeMapping,
  dequantize,
  fromBytes,
  knownMapping,
  quantize,
  reshape,
  scalar,
  toBytes,
  type Value,
} from '@tensorport/graph/ir';
import { toCodes } from './scales.js';

/** That of int8 or uint8, from a scale and a zero point as ONNX gives them. */
export function mappingIn(
  dtype: DType,
  scale: Value,
  zero: Value | undefined,
): CodeMapping | undefined {
  const lone = (x: Value): Value => (x.shape.length === 1 && x.shape[0] === 1 ? reshape(x, []) : x);
  return knownMapping(dtype, lone(scale), zero && lone(zero));
}

/** QuantizeLinear of an activation in float32, if its mapping is known. */
export function quantizeKnown(
  real: Value,
  dtype: DType,
  scale: Value,
  zero: Value | undefined,
): Value | undefined {
  const mapping = !real.isFixed && real.dtype === 'float32' && mappingIn(dtype, scale, zero);
  return mapping ? toBytes(quantize(real, mapping), dtype) : undefined;
}

/** The same for DequantizeLinear. */
export function dequantizeKnown(
  bytes: Value,
  scale: Value,
  zero: Value | undefined,
): Value | undefined {
  const mapping = !bytes.isFixed && mappingIn(bytes.dtype, scale, zero);
  return mapping ? dequantize(fromBytes(bytes), mapping) : undefined;
}

/** `toCodes`, as the one node that a kernel takes if the zero point is known. */
export function nearestCodes(steps: Value, dtype: DType, zero?: Value): Value {
  return quantizeKnown(steps, dtype, scalar('float32', 1), zero) ?? toCodes(steps, dtype, zero);
}
