#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

template <typename Vector>
struct Register {
  Vector vector;

  [[nodiscard]] HWY_INLINE Vector get() const { return vector; }
  HWY_INLINE void set(Vector given) { vector = given; }
};

#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86
/// x86's integer vectors are declared with lanes of 64 bits. GCC runs out of registers if a sum
/// changes to that type and back in each turn of a loop.
template <>
struct Register<Ints> {
  using Lanes [[gnu::vector_size(sizeof(Ints))]] = int32_t;
  Lanes lanes;

  [[nodiscard]] HWY_INLINE Ints get() const {
    return {reinterpret_cast<decltype(Ints::raw)>(lanes)};
  }

  HWY_INLINE void set(Ints given) { lanes = reinterpret_cast<Lanes>(given.raw); }
};
#endif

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
      sums_[at].set(hn::Zero(hn::DFromV<Sums>()));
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
        Register<Sums>& sums = sums_[(row * kVectors) + vector];
        sums.set(Format::addProducts(sums.get(), step, columns[vector]));
      }
    }
  }

  /// Writes `[kRows, kVectors]` vectors.
  HWY_INLINE void storeTo(Sums* target) const {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      target[at] = sums_[at].get();
    }
  }

  HWY_INLINE void addTo(Sums* target) const {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      target[at] += sums_[at].get();
    }
  }

  /// Replaces the sums of each row and vector by `change(row, vector, sums)`.
  template <typename Change>
  HWY_INLINE void update(const Change& change) {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kRows * kVectors; ++at) {
      sums_[at].set(change(at / kVectors, at % kVectors, sums_[at].get()));
    }
  }

 private:
  Register<Sums> sums_[kRows * kVectors];
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
