#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// The sums of a few rows of a product, across `kVectors` vectors of columns. They stay in
/// registers only because every loop over them is unrolled and inlined.
template <typename Format, int64_t kRows, int64_t kVectors>
class Tile {
 public:
  using Sums = typename Format::Sums;

  /// The weights of one vector of columns, for one step.
  static constexpr int64_t kVectorBytes = kLaneCount * Format::kWeightBytes;

  HWY_INLINE Tile() {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      sums_[at] = hn::Zero(hn::DFromV<Sums>());
    }
  }

  /// Adds the products of one step, which lies `offset` bytes into each of `rows`.
  HWY_INLINE void addProducts(const std::byte* const (&rows)[kRows], int64_t offset,
                              const std::byte* weights) {
    decltype(Format::weights(weights)) columns[kVectors];
    TENSORPORT_UNROLL(8)
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      columns[vector] = Format::weights(weights + (vector * kVectorBytes));
    }
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      const auto step = Format::step(rows[row] + offset);
      TENSORPORT_UNROLL(8)
      for (int64_t vector = 0; vector < kVectors; ++vector) {
        Sums& sums = sums_[(row * kVectors) + vector];
        sums = Format::addProducts(sums, step, columns[vector]);
      }
    }
  }

  /// Writes `[kRows, kVectors]` vectors.
  HWY_INLINE void storeTo(Sums* target) const {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      target[at] = sums_[at];
    }
  }

  HWY_INLINE void addTo(Sums* target) const {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      target[at] += sums_[at];
    }
  }

 private:
  Sums sums_[kRows * kVectors];
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
