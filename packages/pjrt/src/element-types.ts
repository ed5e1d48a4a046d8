import type { DType } from '@tensorport/core';

/** Each dtype's number as a `PJRT_Buffer_Type`, and as the `PrimitiveType` of XLA's protobufs. */
export const ELEMENT_TYPES: Readonly<Record<DType, { pjrt: number; xla: number }>> = {
  bool: { pjrt: 1, xla: 1 },
  int2: { pjrt: 24, xla: 26 },
  int4: { pjrt: 21, xla: 21 },
  int8: { pjrt: 2, xla: 2 },
  int16: { pjrt: 3, xla: 3 },
  int32: { pjrt: 4, xla: 4 },
  int64: { pjrt: 5, xla: 5 },
  uint2: { pjrt: 25, xla: 27 },
  uint4: { pjrt: 22, xla: 22 },
  uint8: { pjrt: 6, xla: 6 },
  uint16: { pjrt: 7, xla: 7 },
  uint32: { pjrt: 8, xla: 8 },
  uint64: { pjrt: 9, xla: 9 },
  float4e2m1: { pjrt: 29, xla: 32 },
  float8e8m0: { pjrt: 28, xla: 33 },
  float8e4m3fn: { pjrt: 17, xla: 20 },
  float8e4m3fnuz: { pjrt: 20, xla: 25 },
  float8e5m2: { pjrt: 16, xla: 19 },
  float8e5m2fnuz: { pjrt: 19, xla: 24 },
  float16: { pjrt: 10, xla: 10 },
  bfloat16: { pjrt: 13, xla: 16 },
  float32: { pjrt: 11, xla: 11 },
  float64: { pjrt: 12, xla: 12 },
  complex64: { pjrt: 14, xla: 15 },
  complex128: { pjrt: 15, xla: 18 },
};

export const PJRT_DTYPES = Object.keys(ELEMENT_TYPES) as readonly DType[];
