#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/simd.h"

// The number formats of a product. Each says how a vector of weights and one step of x are read,
// and how their products are added to a vector of sums.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// The time of a multiplication, where the widest vectors take 1. Without FMA it takes longer.
inline constexpr double kMultiplyCost = (HWY_NATIVE_FMA ? 16.0 : 32.0) / kLaneCount;

/// Four bytes at any alignment, in every lane.
HWY_INLINE Ints splatBytes(const std::byte* source) {
  int32_t bytes = 0;
  std::memcpy(&bytes, source, sizeof(bytes));
  return hn::Set(kInts, bytes);
}

struct Float32 {
  static constexpr Element kInput = Element::kFloat32;
  static constexpr Element kWeight = Element::kFloat32;
  static constexpr int64_t kDepthPerStep = 1;
  static constexpr int64_t kWeightBytes = 4;  ///< For one column and one step.
  using Sums = Floats;

  static HWY_INLINE Floats weights(const std::byte* source) {
    return load(reinterpret_cast<const float*>(source));
  }

  static HWY_INLINE Floats step(const std::byte* source) {
    return splat(*reinterpret_cast<const float*>(source));
  }

  static HWY_INLINE Sums addProducts(Sums sums, Floats step, Floats weights) {
    return hn::MulAdd(step, weights, sums);
  }
};

/// With no instruction for it, only the weights are narrow, which halves what is read from memory.
struct Bfloat16Weights : Float32 {
  static constexpr Element kWeight = Element::kBfloat16;
  static constexpr int64_t kWeightBytes = 2;

  static HWY_INLINE Floats weights(const std::byte* source) {
    const hn::Rebind<hwy::bfloat16_t, hn::DFromV<Floats>> narrow;
    return hn::PromoteTo(kFloats,
                         hn::LoadU(narrow, reinterpret_cast<const hwy::bfloat16_t*>(source)));
  }
};

/// Multiplies pairs of 16 bits. AVX2's instruction for bytes saturates, and is no faster.
struct Int8Pairs {
  static constexpr Element kInput = Element::kInt16;
  static constexpr Element kWeight = Element::kInt8;
  static constexpr int64_t kDepthPerStep = 2;
  static constexpr int64_t kWeightBytes = 2;
  using Sums = Ints;
  using Halves = hn::ScalableTag<int16_t>;
  using Pairs = hn::Vec<Halves>;

  static HWY_INLINE Pairs weights(const std::byte* source) {
    const hn::Rebind<int8_t, Halves> narrow;
    return hn::PromoteTo(Halves(), hn::LoadU(narrow, reinterpret_cast<const int8_t*>(source)));
  }

  static HWY_INLINE Pairs step(const std::byte* source) {
    return hn::BitCast(Halves(), splatBytes(source));
  }

  static HWY_INLINE Sums addProducts(Sums sums, Pairs step, Pairs weights) {
    return sums + hn::WidenMulPairwiseAdd(kInts, step, weights);
  }
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
