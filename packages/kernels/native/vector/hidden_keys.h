#pragma once

// Finds keys that a mask hides so deep that they cannot change a bit of an attention's result.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "attention_block.h"
#include "matrix.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// Beside a score above this, a negligible key has a weight of exactly 0.
inline constexpr float kLeastShowingScore = -1e29F;

/// It borrows a block, and is for one thread.
class HiddenKeys {
 public:
  explicit HiddenKeys(const AttentionBlock& block) : block_(block) {}

  /// Whether these keys have scores far below `kLeastShowingScore` for every query, and finite
  /// values. A NaN anywhere makes it false.
  [[nodiscard]] bool areNegligible(int64_t first, int64_t count) {
    const AttentionBlock& block = block_;
    return areMasked(first, count) && hasModestQueries() &&
           allAtMost<true>(block.keys.from(first), count, block.depth, kMostFactor) &&
           allAtMost<true>(block.values.from(first), count, block.valueDepth, kMostTerm);
  }

  /// How many keys there are up to the last that is visible to any query.
  [[nodiscard]] int64_t countToLastSeen() const {
    int64_t count = block_.keyCount;
    for (const int64_t stride : {64, 1}) {
      while (count >= stride && allAre(false, block_.visible.from(0, count - stride), stride)) {
        count -= stride;
      }
    }
    return count;
  }

 private:
  static constexpr float kMasking = -1e30F;
  /// No product of queries and keys is more, if none of its factors is above `kMostFactor`.
  static constexpr float kMostTerm = 1e28F;
  static constexpr float kMostFactor = 1e7F;

  [[nodiscard]] bool hasModestQueries() {
    constexpr int64_t kMostDepth = int64_t{1} << 20;
    if (!areQueriesModest_) {
      areQueriesModest_ =
          block_.depth <= kMostDepth && std::abs(block_.scale) <= kMostFactor &&
          allAtMost<true>(block_.queries, block_.queryCount, block_.depth, kMostFactor);
    }
    return *areQueriesModest_;
  }

  [[nodiscard]] bool areMasked(int64_t first, int64_t count) const {
    const AttentionBlock& block = block_;
    const auto isAtMost = [&](const Matrix<float>& bias, float bound) {
      return allAtMost<false>(bias.from(0, first), block.queryCount, count, bound);
    };
    const Matrix<bool> visible = block.visible.from(0, first);
    const bool hidesDeep = block.hiddenScore <= kMasking;
    if (isAtMost(block.laterBias, kMasking)) {
      return block.hiddenScore <= kMostTerm && isAtMost(block.bias, kMostTerm);
    }
    const bool isMasked =
        (hidesDeep && allAre(false, visible, count)) ||
        (isAtMost(block.bias, kMasking) && (hidesDeep || allAre(true, visible, count)));
    return isMasked && isAtMost(block.laterBias, kMostTerm);
  }

  /// The last row comes first, since under a causal mask it is the one that sees the most.
  [[nodiscard]] bool allAre(bool mark, const Matrix<bool>& marks, int64_t columnCount) const {
    const auto* bytes = reinterpret_cast<const uint8_t*>(marks.data);
    const hn::CappedTag<uint8_t, 16> tag;
    constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(tag));
    const int64_t width = marks.columnStride == 0 ? 1 : columnCount;
    for (int64_t row = marks.rowStride == 0 ? 1 : block_.queryCount; row-- > 0;) {
      const uint8_t* own = bytes + (row * marks.rowStride);
      int64_t at = 0;
      for (; marks.columnStride == 1 && at + kStep <= width; at += kStep) {
        const auto isClear = hn::LoadU(tag, own + at) == hn::Zero(tag);
        if (!(mark ? hn::AllFalse(tag, isClear) : hn::AllTrue(tag, isClear))) {
          return false;
        }
      }
      for (; at < width; ++at) {
        if ((own[at * marks.columnStride] != 0) != mark) {
          return false;
        }
      }
    }
    return true;
  }

  template <bool kInMagnitude>
  HWY_NOINLINE static bool allAtMost(const Matrix<float> matrix, int64_t rowCount,
                                     int64_t columnCount, float bound) {
    const int64_t width =
        matrix.columnStride == 0 ? std::min<int64_t>(columnCount, 1) : columnCount;
    for (int64_t row = matrix.rowStride == 0 ? 1 : rowCount; row-- > 0;) {
      int64_t at = 0;
      auto holds = zeros() == zeros();
      const int64_t whole = matrix.columnStride == 1 ? width - (width % kLaneCount) : 0;
      const float* own = matrix.from(row).data;
      TENSORPORT_UNROLL(4)
      for (; at < whole; at += kLaneCount) {
        const Floats some = load(own + at);
        holds = hn::And(holds, (kInMagnitude ? hn::Abs(some) : some) <= splat(bound));
      }
      if (!hn::AllTrue(kFloats, holds)) {
        return false;
      }
      for (; at < width; ++at) {
        const float one = matrix.at(row, at);
        if (!((kInMagnitude ? std::abs(one) : one) <= bound)) {
          return false;
        }
      }
    }
    return true;
  }

  const AttentionBlock& block_;
  std::optional<bool> areQueriesModest_;
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
