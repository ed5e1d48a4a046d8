#pragma once

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/routines.h"
#include "tensorport/kernels/slice.h"

namespace tensorport::kernels {

// clang-format off
TENSORPORT_DECLARE_FOR_EACH_SET(
  extern const DenseRoutine kDenseFloat32;
  extern const DenseRoutine kDenseBfloat16;
  extern const DenseRoutine kDenseInt8;
  extern const FloatRoutines kFloatRoutines;
)
// clang-format on

/// AVX-512 with the instructions of `DotProducts`.
namespace avx512dot {
extern const DenseRoutine kDenseBfloat16;
extern const DenseRoutine kDenseInt8;
}  // namespace avx512dot

}  // namespace tensorport::kernels
