#pragma once

#include <cstdint>

#include "tensorport/kernels/slice.h"
#include "tensorport/kernels/sliding.h"
#include "tensorport/kernels/tail.h"

namespace tensorport::kernels {

/// A convolution of float32 that passed its step's checks. It borrows its arrays.
struct Filtering {
  Sliding sliding;  ///< Its first axis is the batch, and x `hasDenseRows`.
  int64_t groupCount;
  int64_t columnCount;  ///< Of all the groups.
  const float* weights;
  int64_t stepStride;   ///< The floats from one channel's weights to the next's.
  int64_t panelStride;  ///< And from one panel's to the next's. It is 0 if they are not packed.
  Finish finish;
  const float* residual;
  float* result;
  const Tail* tail;
};

}  // namespace tensorport::kernels
