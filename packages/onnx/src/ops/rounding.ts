// Changes of dtype, with what ONNX says of values that the new dtype cannot hold.

import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import {
  add,
  bitcast,
  convert,
  elementwise,
  equal,
  isFloat,
  isInteger,
  less,
  maximum,
  minimum,
  select,
  subtract,
  type Value,
} from '@tensorport/graph/ir';

const LARGEST_FLOAT8: Readonly<Partial<Record<DType, number>>> = {
  float8e4m3fn: 448,
  float8e4m3fnuz: 240,
  float8e5m2: 57344,
  float8e5m2fnuz: 57344,
};
const LARGEST_FLOAT4 = 6;

/** The bias of a float8e8m0, and its code for NaN. */
const [POWER_BIAS, POWER_NAN] = [127, 255];

type RoundMode = 'up' | 'down' | 'nearest';

/** The dtype that arithmetic on `dtype` is done in. */
export function workingFloat(dtype: DType): 'float32' | 'float64' {
  return dtype === 'float64' ? dtype : 'float32';
}

export function clamp(x: Value, least: number, greatest: number): Value {
  return minimum(maximum(x, least), greatest);
}

/** `saturates` concerns the 8-bit floats alone, and `mode` float8e8m0 alone. */
export function cast(x: Value, dtype: DType, saturates = true, mode: RoundMode = 'up'): Value {
  if (x.dtype === dtype) return x;
  const wide = (): Value => convert(x, workingFloat(x.dtype));
  if (dtype === 'float8e8m0') return toPowerOfTwo(wide(), saturates, mode);
  if (dtype === 'float4e2m1') return toFloat4(wide());
  const largest = LARGEST_FLOAT8[dtype];
  if (largest) return convert(saturates ? clamp(wide(), -largest, largest) : wide(), dtype);
  // Runtimes convert the narrowest floats to few dtypes, and float8e8m0 has no zero to compare with.
  const source = isFloat(x.dtype) && DTYPES[x.dtype].bits <= 8 ? wide() : x;
  // A narrow integer keeps the low bits, where a direct conversion would saturate.
  const wraps = isFloat(x.dtype) && isInteger(dtype) && DTYPES[dtype].bits < 32;
  return convert(wraps ? convert(source, 'int32') : source, dtype);
}

/** The dtype has neither infinity nor NaN, which becomes negative zero. */
function toFloat4(x: Value): Value {
  const held = select(equal(x, x), clamp(x, -LARGEST_FLOAT4, LARGEST_FLOAT4), -0);
  return convert(held, 'float4e2m1');
}

/** Works on the bits, since runtimes flush the least power to zero and know one way to round. */
function toPowerOfTwo(x: Value, saturates: boolean, mode: RoundMode): Value {
  const isDouble = x.dtype === 'float64';
  const [width, bias] = isDouble ? [52, 1023] : [23, POWER_BIAS];
  const bits = bitcast(elementwise('abs', x), isDouble ? 'uint64' : 'uint32');
  const exponentAfter = (carry: (unit: number) => number): Value => {
    // The least power is subnormal in float32, where its leading bit lies one place lower.
    const isSubnormal = less(bits, 2 ** width);
    const unit = 2 ** width;
    const sum = select(isSubnormal, add(bits, carry(unit / 2)), add(bits, carry(unit)));
    return subtract(convert(elementwise('shiftRight', sum, width), 'int32'), bias - POWER_BIAS);
  };
  const code = exponentAfter((unit) => ({ up: unit - 1, nearest: unit / 2, down: 0 })[mode]);
  const isTiny = less(bits, isDouble ? (bias - POWER_BIAS) * 2 ** width : 2 ** (width - 1));
  const held = saturates
    ? clamp(code, 0, POWER_NAN - 1)
    : select(isTiny, POWER_NAN, minimum(code, POWER_NAN));
  return bitcast(convert(select(equal(x, x), held, POWER_NAN), 'uint8'), 'float8e8m0');
}
