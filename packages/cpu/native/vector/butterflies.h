#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

inline constexpr int64_t kLargestRadix = 31;

/// Complex numbers, as two borrowed arrays.
struct Planes {
  float* real;
  float* imaginary;
};

/// One pass of Stockham's transform, from `[radix, count, width]` to `[count, radix, width]`.
struct FourierPass {
  Planes from;
  Planes to;
  /// Element `i × rootStride` is exp(-2πi × i / (radix × count)).
  Planes roots;
  int64_t rootStride;
  int64_t radix;
  int64_t count;
  int64_t width;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Does the butterflies from `first` to `end`, of `count × width`.
    void runButterflies(const FourierPass& pass, int64_t first, int64_t end);)

}  // namespace tensorport::cpu
