import type { DType } from './dtypes.js';
import type { TensorType } from './shape.js';

/**
 * Each dtype's name in MLIR, and so in StableHLO.
 * @public
 */
export const MLIR_ELEMENTS: Readonly<Record<DType, string>> = {
  bool: 'i1',
  int2: 'i2',
  int4: 'i4',
  int8: 'i8',
  int16: 'i16',
  int32: 'i32',
  int64: 'i64',
  uint2: 'ui2',
  uint4: 'ui4',
  uint8: 'ui8',
  uint16: 'ui16',
  uint32: 'ui32',
  uint64: 'ui64',
  float4e2m1: 'f4E2M1FN',
  float8e8m0: 'f8E8M0FNU',
  float8e4m3fn: 'f8E4M3FN',
  float8e4m3fnuz: 'f8E4M3FNUZ',
  float8e5m2: 'f8E5M2',
  float8e5m2fnuz: 'f8E5M2FNUZ',
  float16: 'f16',
  bfloat16: 'bf16',
  float32: 'f32',
  float64: 'f64',
  complex64: 'complex<f32>',
  complex128: 'complex<f64>',
};

/**
 * A type as MLIR writes it, such as `tensor<2x3xf32>`.
 * @public
 */
export function mlirType({ dtype, shape }: TensorType): string {
  return `tensor<${[...shape, MLIR_ELEMENTS[dtype]].join('x')}>`;
}
