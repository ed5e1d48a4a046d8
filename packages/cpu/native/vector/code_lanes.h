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

/// Writes the lowest byte of at most `count` lanes.
HWY_INLINE void storeLowBytes(uint8_t* target, Ints lanes, int64_t count) {
  const auto bits = hn::BitCast(hn::ScalableTag<uint32_t>(), lanes);
  storeBytes(kFewBytes, target, hn::TruncateTo(kFewBytes, bits), count);
}

/// A `CodeLimits` in vectors.
class Rounder {
 public:
  HWY_INLINE explicit Rounder(const CodeLimits& range)
      : low_(splat(static_cast<float>(range.low - range.zero))),
        high_(splat(static_cast<float>(range.high - range.zero))),
        zero_(hn::Set(kInts, range.zero - kWholeBits)) {}

  /// The maximum of NaN and a number is that number, in this order, on x86-64 and on arm64.
  HWY_INLINE Ints operator()(Floats steps) const {
    const Floats held = hn::Min(hn::Max(steps, low_), high_);
    return hn::BitCast(kInts, held + splat(kWhole)) + zero_;
  }

 private:
  /// Floats around this one are whole numbers, so adding it rounds.
  static constexpr float kWhole = 0x1.8p23F;
  static constexpr int32_t kWholeBits = 0x4B400000;

  Floats low_;
  Floats high_;
  Ints zero_;
};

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
/// Adds four products of unsigned `x` and signed `weights` to each sum. It is written as assembly so
/// that the source needs no build of its own for the CPUs that have the instruction.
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
