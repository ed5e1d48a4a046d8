#pragma once

#include <cstddef>
#include <cstdint>

#include "simd.h"

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {

/// The sums of a few rows of a product, across `kVectors` vectors of columns. They stay in
/// registers only because every loop over them is unrolled and inlined.
template <typename Format, int64_t kRows, int64_t kVectors>
class Tile {
 public:
  using Sums = typename Format::Sums;

  /// The weights of one step.
  static constexpr int64_t kStepBytes = kVectors * kLaneCount * Format::kWeightBytes;

  [[gnu::always_inline]] Tile() {
    forEach([](Sums& sums, int64_t /*at*/) { sums = Sums{}; });
  }

  /// Starts from `[kRows, kVectors]` vectors.
  [[gnu::always_inline]] explicit Tile(const Sums* source) {
    forEach([source](Sums& sums, int64_t at) { sums = source[at]; });
  }

  /// Adds the products of one step, which lies `offset` bytes into each of `rows`.
  [[gnu::always_inline]] void addProducts(const std::byte* const (&rows)[kRows], int64_t offset,
                                          const std::byte* weights) {
    decltype(Format::weights(weights)) columns[kVectors];
#pragma GCC unroll 8
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      columns[vector] = Format::weights(weights + (vector * kStepBytes / kVectors));
    }
#pragma GCC unroll 32
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      sums_[at] =
          Format::addProducts(sums_[at], rows[at / kVectors] + offset, columns[at % kVectors]);
    }
  }

  [[gnu::always_inline]] void storeTo(Sums* target) {
    forEach([target](Sums& sums, int64_t at) { target[at] = sums; });
  }

 private:
  template <typename Visit>
  [[gnu::always_inline]] void forEach(const Visit& visit) {
#pragma GCC unroll 32
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      visit(sums_[at], at);
    }
  }

  Sums sums_[kRows * kVectors];
};

/// Calls `work.operator()<rowCount>()`, for a count from 1 to `kMost`.
template <int64_t kMost, typename Work>
[[gnu::always_inline]] inline void withRowCount(int64_t rowCount, const Work& work) {
  if (rowCount == kMost) {
    work.template operator()<kMost>();
  } else if constexpr (kMost > 1) {
    withRowCount<kMost - 1>(rowCount, work);
  }
}

/// Calls `work(index, tileCount, begin, count)` for each tile. Rows are shared out evenly, because
/// a tile of one or two has too few sums to keep the multipliers busy.
template <int64_t kMost, typename Work>
[[gnu::always_inline]] inline void forEachTile(int64_t rowCount, const Work& work) {
  const int64_t tileCount = (rowCount + kMost - 1) / kMost;
  if (tileCount == 0) {
    return;
  }
  const int64_t size = rowCount / tileCount;
  const int64_t larger = rowCount % tileCount;
  for (int64_t index = 0; index < tileCount; ++index) {
    work(index, tileCount, (index * size) + least(index, larger), size + (index < larger ? 1 : 0));
  }
}

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
