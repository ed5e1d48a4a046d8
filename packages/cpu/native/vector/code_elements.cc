// What is computed for each code by itself.

#include <algorithm>
#include <cstdint>

#include "vector/code_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace codes {
namespace {

HWY_INLINE Ints loadCodes(const std::byte* source, int64_t count) {
  return hn::PromoteTo(kInts,
                       loadBytes(kFewBytes, reinterpret_cast<const uint8_t*>(source), count));
}

/// With one rounding. Where no instruction does that, the product is exact in float64.
HWY_INLINE Floats fusedProduct(Floats code, float factor, Floats term) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(code, splat(factor), term);
#else
  constexpr hn::ScalableTag<double> kDoubles;
  constexpr hn::Half<hn::ScalableTag<float>> kHalf;
  const auto wide = hn::Set(kDoubles, factor);
  const auto lower = hn::PromoteLowerTo(kDoubles, code) * wide + hn::PromoteLowerTo(kDoubles, term);
  const auto upper = hn::PromoteUpperTo(kDoubles, code) * wide + hn::PromoteUpperTo(kDoubles, term);
  return hn::Combine(kFloats, hn::DemoteTo(kHalf, upper), hn::DemoteTo(kHalf, lower));
#endif
}

HWY_INLINE Floats realOf(Floats code, const CodeMapping& mapping) {
  return (code - splat(mapping.zero)) * splat(mapping.scale);
}

template <CodeOperation kOperation>
HWY_INLINE Floats stepsOf(const CodeFormula& formula, Floats a, Floats b) {
  using enum CodeOperation;
  const auto& [operation, left, right, scale, shift, range] = formula;
  if constexpr (kOperation == kAdd) {
    return (realOf(a, left) + realOf(b, right)) / splat(scale);
  } else if constexpr (kOperation == kSubtract) {
    return (realOf(a, left) - realOf(b, right)) / splat(scale);
  } else if constexpr (kOperation == kMultiply) {
    return realOf(a, left) * realOf(b, right) / splat(scale);
  } else if constexpr (kOperation == kFusedAdd) {
    const Floats rest = fusedProduct(b - splat(right.zero), right.scale, splat(shift));
    return fusedProduct(a - splat(left.zero), left.scale, rest);
  } else {
    return (a - splat(left.zero)) * (b - splat(right.zero)) * splat(scale) + splat(shift);
  }
}

HWY_INLINE Floats loadAsFloats(const std::byte* source, int64_t count) {
  return hn::ConvertTo(kFloats, loadCodes(source, count));
}

/// At most `count` codes, in `kVectors` vectors.
template <CodeOperation kOperation, int64_t kVectors>
HWY_INLINE void computeRun(const CodeFormula& formula, const Rounder& round, const std::byte* a,
                           const std::byte* b, uint8_t* result, int64_t count) {
  storeCodes<kVectors>(result, round, count, [&](int64_t vector) HWY_ATTR {
    const int64_t at = vector * kLaneCount;
    if constexpr (kOperation == CodeOperation::kQuantize) {
      const float* reals = reinterpret_cast<const float*>(a) + at;
      return kernels::TENSORPORT_SET::loadSome(reals, count - at) / splat(formula.scale);
    } else {
      return stepsOf<kOperation>(formula, loadAsFloats(a + at, count - at),
                                 loadAsFloats(b + at, count - at));
    }
  });
}

/// Both are copies, so that writing a byte cannot seem to change them.
template <CodeOperation kOperation>
HWY_FLATTEN void computePlane(const CodeFormula formula, const CodePlane plane) {
  constexpr int64_t kWidth = kOperation == CodeOperation::kQuantize ? sizeof(float) : 1;
  const Rounder round(formula.range);
  for (int64_t row = 0; row < plane.rowCount; ++row) {
    const std::byte* a = plane.operands[0] + row * plane.pitches[0];
    const std::byte* b = plane.operands[1] + row * plane.pitches[1];
    uint8_t* result = reinterpret_cast<uint8_t*>(plane.result) + row * plane.length;
    int64_t at = 0;
    for (; at + kByteCount <= plane.length; at += kByteCount) {
      computeRun<kOperation, 4>(formula, round, a + at * kWidth, b + at, result + at, kByteCount);
    }
    for (; at < plane.length; at += kLaneCount) {
      computeRun<kOperation, 1>(formula, round, a + at * kWidth, b + at, result + at,
                                plane.length - at);
    }
  }
}

void dequantizePlane(const CodeFormula formula, const CodePlane plane) {
  for (int64_t row = 0; row < plane.rowCount; ++row) {
    const std::byte* codes = plane.operands[0] + row * plane.pitches[0];
    float* result = reinterpret_cast<float*>(plane.result) + row * plane.length;
    for (int64_t at = 0; at < plane.length; at += kLaneCount) {
      const Floats real = realOf(loadAsFloats(codes + at, plane.length - at), formula.left);
      kernels::TENSORPORT_SET::storeSome(result + at, real, plane.length - at);
    }
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

/// The table as 128 pairs of entries, which permutations of words choose among.
class Table {
 public:
  HWY_INLINE explicit Table(const uint8_t* entries) {
    for (int64_t at = 0; at < 4; ++at) parts_[at] = _mm512_loadu_si512(entries + at * kByteCount);
  }

  HWY_INLINE ByteLanes operator()(ByteLanes indices) const {
    const __m512i even = inLowBytes(indices.raw);
    const __m512i odd = _mm512_slli_epi16(inLowBytes(_mm512_srli_epi16(indices.raw, 8)), 8);
    return {_mm512_mask_blend_epi8(0xAAAAAAAAAAAAAAAAULL, even, odd)};
  }

 private:
  [[nodiscard]] HWY_INLINE __m512i inLowBytes(__m512i words) const {
    const __m512i pair = _mm512_srli_epi16(words, 1);
    const __m512i entries =
        _mm512_mask_blend_epi16(_mm512_test_epi16_mask(words, _mm512_set1_epi16(0x80)),
                                _mm512_permutex2var_epi16(parts_[0], pair, parts_[1]),
                                _mm512_permutex2var_epi16(parts_[2], pair, parts_[3]));
    const __mmask32 isSecond = _mm512_test_epi16_mask(words, _mm512_set1_epi16(1));
    return _mm512_mask_srli_epi16(entries, isSecond, entries, 8);
  }

  __m512i parts_[4];
};

#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2

/// The table as 16 parts of 16 entries. A shuffle gives 0 for an index from 128 up.
class Table {
 public:
  HWY_INLINE explicit Table(const uint8_t* entries) : entries_(entries) {}

  HWY_INLINE ByteLanes operator()(ByteLanes indices) const {
    const ByteLanes flipped = hn::Xor(indices, hn::Set(kBytes, 0x80));
    ByteLanes parts[8];
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < 8; ++at) {
      parts[at] = hn::Or(hn::TableLookupBytesOr0(part(at), indices),
                         hn::TableLookupBytesOr0(part(at + 8), flipped));
    }
    // A blend reads the top bit of each byte, to which bits 6, 5 and 4 move in turn.
    TENSORPORT_UNROLL(3)
    for (int64_t half = 4; half > 0; half /= 2) {
      indices += indices;
      TENSORPORT_UNROLL(4)
      for (int64_t at = 0; at < half; ++at) {
        parts[at].raw = _mm256_blendv_epi8(parts[at].raw, parts[at + half].raw, indices.raw);
      }
    }
    return parts[0];
  }

 private:
  [[nodiscard]] HWY_INLINE ByteLanes part(int64_t index) const {
    return hn::LoadDup128(kBytes, entries_ + 16 * index);
  }

  const uint8_t* entries_;
};

#endif

}  // namespace
}  // namespace codes

void computeCodes(const CodeFormula& formula, const CodePlane& plane) {
  using enum CodeOperation;
  using codes::computePlane;
  constexpr std::array kPlanes = {computePlane<kQuantize>,     codes::dequantizePlane,
                                  computePlane<kAdd>,          computePlane<kSubtract>,
                                  computePlane<kMultiply>,     computePlane<kFusedAdd>,
                                  computePlane<kScaledProduct>};
  kPlanes[static_cast<size_t>(formula.operation)](formula, plane);
}

void lookUpCodes(const uint8_t* table, const uint8_t* from, uint8_t* to, int64_t count) {
#ifdef TENSORPORT_BYTE_DOTS
  using codes::kBytes;
  const codes::Table lookUp(table);
  for (int64_t at = 0; at < count; at += codes::kByteCount) {
    const auto entries = lookUp(codes::loadBytes(kBytes, from + at, count - at));
    codes::storeBytes(kBytes, to + at, entries, count - at);
  }
#else
  std::transform(from, from + count, to, [table](uint8_t code) { return table[code]; });
#endif
}

void sumCodes(const CodePlane& plane) {
  namespace hn = codes::hn;
  using codes::kInts;
  for (int64_t at = 0; at < plane.length; at += codes::kLaneCount) {
    const int64_t rest = plane.length - at;
    int32_t* totals = reinterpret_cast<int32_t*>(plane.result) + at;
    auto sums = hn::LoadN(kInts, totals, static_cast<size_t>(rest));
    for (int64_t row = 0; row < plane.rowCount; ++row) {
      sums += codes::loadCodes(plane.operands[0] + row * plane.pitches[0] + at, rest);
    }
    hn::StoreN(sums, kInts, totals, static_cast<size_t>(rest));
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
