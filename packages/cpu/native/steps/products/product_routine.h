#pragma once

#include <cstdint>

#include "dtype.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"

namespace tensorport::cpu {

struct ProductShape {
  int64_t rowCount;
  int64_t depth;
  int64_t columnCount;
};

/// The dtype in which products of `dtype` are summed: float32 for the narrower floats, and
/// otherwise int32, int64, float64 or complex128. Integers wrap, so they keep their low bits.
DType productDTypeOf(DType dtype);

/// For weights that are not packed, of a dtype that `productDTypeOf` gives. It is a vector routine
/// but for int64 and complex128.
const kernels::Routine& productRoutineOf(kernels::InstructionSet set, DType dtype,
                                         const ProductShape& shape);

}  // namespace tensorport::cpu
