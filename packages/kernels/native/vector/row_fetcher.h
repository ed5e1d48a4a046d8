#pragma once

#include <algorithm>
#include <cstdint>

#include "matrix.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// Draws rows that will soon be needed into the second cache, a few at a time, so that they arrive
/// during other work. It is for rows that lie too far apart for the CPU to see them coming.
class RowFetcher {
 public:
  void add(const Matrix<float>& matrix, int64_t rowCount, int64_t columnCount) {
    if (matrix.columnStride == 1 && matrix.rowStride != columnCount && rowCount > 0) {
      parts_[partCount_++] = {reinterpret_cast<uintptr_t>(matrix.data),
                              matrix.rowStride * int64_t{sizeof(float)},
                              columnCount * int64_t{sizeof(float)}, rowCount};
      rowsPerTurn_ += rowCount;
    }
  }

  /// Call it once, after the last `add`. Otherwise one turn fetches all.
  void spreadOver(int64_t turnCount) { rowsPerTurn_ = (rowsPerTurn_ + turnCount - 1) / turnCount; }

  HWY_NOINLINE void takeTurn() {
    for (int64_t left = rowsPerTurn_; left > 0 && partCount_ > 0;) {
      Part& part = parts_[partCount_ - 1];
      const int64_t count = std::min(left, part.rowCount);
      for (int64_t row = 0; row < count; ++row, part.address += part.pitch) {
        for (int64_t at = 0; at < part.rowBytes; at += kCacheLineBytes) {
          prefetch<Cache::kL2>(part.address + at);
        }
      }
      left -= count;
      part.rowCount -= count;
      partCount_ -= part.rowCount == 0 ? 1 : 0;
    }
  }

 private:
  struct Part {
    uintptr_t address;
    int64_t pitch;
    int64_t rowBytes;
    int64_t rowCount;
  };

  static constexpr int64_t kMostParts = 4;

  Part parts_[kMostParts];
  int64_t partCount_ = 0;
  int64_t rowsPerTurn_ = 0;
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
