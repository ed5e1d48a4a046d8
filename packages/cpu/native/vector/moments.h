#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// A borrowed, dense matrix whose columns are channels, and a number to take from each.
struct Patch {
  const float* x;
  int64_t rows;
  int64_t width;
  const double* centers;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Gives each column's sum of `x - center`, and that of their squares.
    void measurePatch(const Patch& patch, double* sums, double* squares);
    /// `(x - center) × factor + bias`. The result may take the place of `x`.
    void normalizePatch(const Patch& patch, const double* factors, const float* biases,
                        float* result);)

}  // namespace tensorport::cpu
