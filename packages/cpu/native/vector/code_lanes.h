#pragma once

#include <cstdint>

#include "tensorport/kernels/simd.h"
#include "vector/codes.h"

// What the vector sources for codes share.

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
#define TENSORPORT_BYTE_DOTS 1
#endif

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET::codes {

namespace hn = hwy::HWY_NAMESPACE;
using kernels::TENSORPORT_SET::Floats;
using kernels::TENSORPORT_SET::Ints;
using kernels::TENSORPORT_SET::kFloats;
using kernels::TENSORPORT_SET::kInts;
using kernels::TENSORPORT_SET::kLaneCount;
using kernels::TENSORPORT_SET::load;
using kernels::TENSORPORT_SET::splat;

inline constexpr hn::ScalableTag<uint8_t> kBytes;
inline constexpr hn::ScalableTag<int16_t> kShorts;
inline constexpr hn::ScalableTag<uint16_t> kWords;
/// As many bytes as a vector has floats.
inline constexpr hn::Rebind<uint8_t, hn::ScalableTag<float>> kFewBytes;
inline constexpr int64_t kByteCount = hn::MaxLanes(kBytes);

using ByteLanes = hn::Vec<hn::ScalableTag<uint8_t>>;
using Shorts = hn::Vec<hn::ScalableTag<int16_t>>;

/// Reads at most `count` bytes.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> loadBytes(Tag tag, const uint8_t* source, int64_t count) {
  return HWY_LIKELY(count >= static_cast<int64_t>(hn::MaxLanes(tag)))
             ? hn::LoadU(tag, source)
             : hn::LoadN(tag, source, static_cast<size_t>(count));
}

/// Writes at most `count` bytes.
template <typename Tag>
HWY_INLINE void storeBytes(Tag tag, uint8_t* target, hn::Vec<Tag> bytes, int64_t count) {
  if (HWY_LIKELY(count >= static_cast<int64_t>(hn::MaxLanes(tag)))) {
    hn::StoreU(bytes, tag, target);
  } else {
    hn::StoreN(bytes, tag, target, static_cast<size_t>(count));
  }
}

/// `CodeLimits` in vectors.
class Rounder {
 public:
  HWY_INLINE explicit Rounder(const CodeLimits& range)
      : high_(splat(static_cast<float>(range.high - range.zero))),
        zero_(hn::Set(kShorts, static_cast<int16_t>(range.zero))),
        low_(hn::Set(kBytes, static_cast<uint8_t>(range.low))) {}

  /// The codes of four vectors. Each 16 bytes have four of the first, then four of the second, and
  /// so on.
  [[nodiscard]] HWY_INLINE ByteLanes inBlocks(Floats a, Floats b, Floats c, Floats d) const {
    return hn::Max(hn::ReorderDemote2To(kBytes, narrowed(a, b), narrowed(c, d)), low_);
  }

  /// The codes of one vector after those of another.
  [[nodiscard]] HWY_INLINE ByteLanes inOrder(Floats a, Floats b, Floats c, Floats d) const {
    constexpr int32_t kBlocks = kLaneCount / 4;
    if constexpr (kBlocks == 1) return inBlocks(a, b, c, d);
    const Ints lane = hn::Iota(kInts, 0);
    const Ints source = hn::ShiftLeft<2>(hn::And(lane, hn::Set(kInts, kBlocks - 1))) +
                        hn::ShiftRight<kBlocks / 2>(lane);
    const Ints fours = hn::BitCast(kInts, inBlocks(a, b, c, d));
    return hn::BitCast(kBytes, hn::TableLookupLanes(fours, hn::IndicesFromVec(kInts, source)));
  }

 private:
  [[nodiscard]] HWY_INLINE Shorts narrowed(Floats a, Floats b) const {
    return hn::SaturatedAdd(hn::ReorderDemote2To(kShorts, nearest(a), nearest(b)), zero_);
  }

  /// NaN becomes the least integer. On x86-64 it passes a minimum as the second operand.
  [[nodiscard]] HWY_INLINE Ints nearest(Floats steps) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    return {_mm512_cvtps_epi32(_mm512_min_ps(high_.raw, steps.raw))};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
    return {_mm256_cvtps_epi32(_mm256_min_ps(high_.raw, steps.raw))};
#else
    const Floats least = splat(-kCodeCount);
    return hn::NearestInt(hn::Min(hn::IfThenElse(steps > least, steps, least), high_));
#endif
  }

  Floats high_;
  Shorts zero_;
  ByteLanes low_;
};

/// Writes at most `count` codes of the `kVectors` vectors that `stepsAt` gives for their indices.
template <int64_t kVectors, typename StepsAt>
HWY_INLINE void storeCodes(uint8_t* target, const Rounder& round, int64_t count,
                           const StepsAt& stepsAt) {
  const Floats a = stepsAt(0);
  const Floats b = kVectors > 1 ? stepsAt(1) : a;
  const Floats c = kVectors > 2 ? stepsAt(2) : a;
  const Floats d = kVectors > 3 ? stepsAt(3) : b;
  constexpr hn::CappedTag<uint8_t, (kVectors == 3 ? 4 : kVectors) * kLaneCount> kTag;
  storeBytes(kTag, target, hn::ResizeBitCast(kTag, round.inOrder(a, b, c, d)), count);
}

/// The even and the odd bytes of a vector, in 16 bits each.
struct Halves {
  Shorts even;
  Shorts odd;

  static HWY_INLINE Halves ofUnsigned(ByteLanes bytes) {
    const auto words = hn::BitCast(kWords, bytes);
    return {hn::BitCast(kShorts, hn::And(words, hn::Set(kWords, 0xFF))),
            hn::BitCast(kShorts, hn::ShiftRight<8>(words))};
  }

  static HWY_INLINE Halves ofSigned(ByteLanes bytes) {
    const Shorts shorts = hn::BitCast(kShorts, bytes);
    return {hn::ShiftRight<8>(hn::ShiftLeft<8>(shorts)), hn::ShiftRight<8>(shorts)};
  }
};

// An operand of assembly is always a copy here: GCC keeps an array in memory if one is its element.

/// Adds in place. Left to itself, GCC copies integer sums between registers in each turn of a loop.
HWY_INLINE void accumulate(Ints& sums, Ints terms) {
#if defined(TENSORPORT_BYTE_DOTS) && !HWY_COMPILER_MSVC
  auto total = sums.raw;
  const auto more = terms.raw;
  asm("vpaddd %1, %0, %0" : "+v"(total) : "v"(more));
  sums.raw = total;
#else
  sums += terms;
#endif
}

#ifdef TENSORPORT_BYTE_DOTS
/// Adds four products of unsigned `x` and signed `weights` to each sum. It is written as assembly
/// so that the source needs no build of its own for the CPUs that have the instruction.
HWY_INLINE void addDots(Ints& sums, ByteLanes x, ByteLanes weights) {
  auto total = sums.raw;
  const auto left = x.raw;
  const auto right = weights.raw;
#if HWY_COMPILER_MSVC && HWY_TARGET == HWY_AVX2
  total = _mm256_dpbusd_avx_epi32(total, left, right);
#elif HWY_COMPILER_MSVC
  total = _mm512_dpbusd_epi32(total, left, right);
#elif HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(total) : "x"(left), "x"(right));
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(left), "v"(right));
#endif
  sums.raw = total;
}
#endif

}  // namespace tensorport::cpu::TENSORPORT_SET::codes
HWY_AFTER_NAMESPACE();
