#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// `count` weighted runs of `width` floats, each of which starts at an offset from `x`. All is
/// borrowed.
struct Taps {
  const float* x;
  const int64_t* offsets;
  const float* weights;
  int64_t count;
  int64_t width;
  /// Whether a weight of 0 leaves its run out, even if that holds a NaN.
  bool skipsZeros;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Writes `places` sums side by side. Each has the `count` offsets and weights after the last
    /// one's.
    void blendTaps(const Taps& taps, int64_t places, float* result);
    /// Adds the weighted runs to `result`, or else raises it to the greatest of them or to a NaN.
    void poolTaps(const Taps& taps, bool adds, float* result);)

}  // namespace tensorport::cpu
