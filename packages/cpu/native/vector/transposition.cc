#include "vector/transposition.h"

#include <algorithm>

#include "tensorport/kernels/simd.h"

#if HWY_TARGET == HWY_SSE2 || !HWY_ARCH_X86

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::baseline {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Interleaving the first half of the vectors with the second, once for each bit of an index, turns
/// a square over. Fewer lines than a square has come out as several rows to a vector.
template <int64_t kCount, typename T>
HWY_INLINE void interleave(const T* from, int64_t fromStride, T* to, int64_t toStride) {
  constexpr hn::Full128<T> kTag;
  hn::Vec128<T> lines[kCount];
  TENSORPORT_UNROLL(16)
  for (int64_t at = 0; at < kCount; ++at) lines[at] = hn::LoadU(kTag, from + at * fromStride);
  TENSORPORT_UNROLL(4)
  for (int64_t bit = 1; bit < kCount; bit *= 2) {
    hn::Vec128<T> mixed[kCount];
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kCount / 2; ++at) {
      mixed[2 * at] = hn::InterleaveLower(kTag, lines[at], lines[at + kCount / 2]);
      mixed[2 * at + 1] = hn::InterleaveUpper(kTag, lines[at], lines[at + kCount / 2]);
    }
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < kCount; ++at) lines[at] = mixed[at];
  }
  TENSORPORT_UNROLL(16)
  for (int64_t at = 0; at < kCount; ++at) hn::StoreU(lines[at], kTag, to + at * toStride);
}

/// A band reads whole cache lines. The last square of an axis may overlap the one before it.
template <typename T>
void transposeSquares(const Transposition& plane) {
  constexpr int64_t kSide = 16 / sizeof(T);
  constexpr int64_t kBand = 4 * kSide;
  const auto [width, rows, columns, from, fromStride, to, toStride] = plane;
  for (int64_t band = 0; band < rows; band += kBand) {
    for (int64_t left = 0; left < columns; left += kSide) {
      const int64_t column = std::min(left, columns - kSide);
      for (int64_t top = band; top < std::min(band + kBand, rows); top += kSide) {
        const int64_t row = std::min(top, rows - kSide);
        interleave<kSide>(reinterpret_cast<const T*>(from) + column * fromStride + row, fromStride,
                          reinterpret_cast<T*>(to) + row * toStride + column, toStride);
      }
    }
  }
}

/// For a target whose rows are `kCount` elements, and have no gaps between them.
template <int64_t kCount, typename T>
void interleaveColumns(const Transposition& plane) {
  constexpr int64_t kSide = 16 / sizeof(T);
  const auto [width, rows, columns, from, fromStride, to, toStride] = plane;
  for (int64_t top = 0; top < rows; top += kSide) {
    const int64_t row = std::min(top, rows - kSide);
    interleave<kCount>(reinterpret_cast<const T*>(from) + row, fromStride,
                       reinterpret_cast<T*>(to) + row * kCount, kSide);
  }
}

template <typename T>
void transposeAs(const Transposition& plane) {
  if (plane.columns * sizeof(T) >= 16) return transposeSquares<T>(plane);
  return plane.columns == 2 ? interleaveColumns<2, T>(plane) : interleaveColumns<4, T>(plane);
}

}  // namespace

void transpose(const Transposition& plane) {
  switch (plane.width) {
    case 1:
      return transposeAs<uint8_t>(plane);
    case 2:
      return transposeAs<uint16_t>(plane);
    case 4:
      return transposeAs<uint32_t>(plane);
    default:
      return transposeAs<uint64_t>(plane);
  }
}

}  // namespace tensorport::cpu::baseline
HWY_AFTER_NAMESPACE();

#endif
