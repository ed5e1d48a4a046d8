import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';

/** The values of `iree_hal_numerical_type_t`. A module takes an opaque buffer as any type. */
const OPAQUE = 0x00;
const SIGNED = 0x11;
const UNSIGNED = 0x12;
const IEEE = 0x21;
const COMPLEX = 0x23;

const NUMERICAL_TYPES: Readonly<Record<DType, number>> = {
  bool: 0x13,
  int2: SIGNED,
  int4: SIGNED,
  int8: SIGNED,
  int16: SIGNED,
  int32: SIGNED,
  int64: SIGNED,
  uint2: UNSIGNED,
  uint4: UNSIGNED,
  uint8: UNSIGNED,
  uint16: UNSIGNED,
  uint32: UNSIGNED,
  uint64: UNSIGNED,
  float4e2m1: OPAQUE,
  float8e8m0: 0x28,
  float8e4m3fn: 0x25,
  float8e4m3fnuz: 0x27,
  float8e5m2: 0x24,
  float8e5m2fnuz: 0x26,
  float16: IEEE,
  bfloat16: 0x22,
  float32: IEEE,
  float64: IEEE,
  complex64: COMPLEX,
  complex128: COMPLEX,
};

export const IREE_DTYPES = Object.keys(NUMERICAL_TYPES) as readonly DType[];

/** A dtype's `iree_hal_element_type_t`. */
export function elementTypeOf(dtype: DType): number {
  return (NUMERICAL_TYPES[dtype] << 24) | DTYPES[dtype].bits;
}
