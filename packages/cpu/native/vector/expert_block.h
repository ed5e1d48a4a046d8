#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// Some rows times some columns of one expert, whose weights have a row for each column. Each array
/// is borrowed, and begins at the first of these columns.
struct ExpertBlock {
  static constexpr int64_t kMostSlots = 64;

  /// Each slot has a row of the result, and `slotsPerRow` neighbours share one of x.
  std::span<const int64_t> slots;
  int64_t slotsPerRow;
  const float* x;
  int64_t depth;
  float* result;
  int64_t resultStride;
  int64_t columnCount;
  /// Floats if `bits` is 32, and otherwise codes of 2, 4 or 8 bits.
  const std::byte* weights;
  int64_t rowBytes;
  int64_t bits;
  /// For codes: `blockCount` for each column. With no zero points, the middle code is 0.
  const float* scales;
  const uint8_t* zeroPoints;
  int64_t blockSize;
  int64_t blockCount;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// The order of a sum follows from the depth alone, so the other rows change no bit of it.
    void multiplyExpert(const ExpertBlock& block);)

}  // namespace tensorport::cpu
