#pragma once

#include <array>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// Borrowed rows of two halves. Each pair of elements that lie `half` apart is rotated, for the
/// first `pairCount` pairs.
struct RotatedRows {
  /// Of x, the cosines and the sines.
  std::array<const float*, 3> operands;
  std::array<int64_t, 3> rowStrides;
  float* result;  ///< Its rows are dense. It may be x.
  int64_t rowCount;
  int64_t half;
  int64_t pairCount;
};

TENSORPORT_DECLARE_FOR_EACH_SET(void rotateRows(const RotatedRows& rows);)

}  // namespace tensorport::cpu
