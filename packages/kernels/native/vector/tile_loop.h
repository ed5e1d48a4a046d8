#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"
#include "tile.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

// A tile's sums, one step of weights and one step of x must all fit in the vector registers. Saved
// models hold weights in panels of this width, so it cannot change.
#if HWY_ARCH_ARM
inline constexpr int64_t kTileRows = 4;
inline constexpr int64_t kTileVectors = 4;
#elif HWY_TARGET <= HWY_AVX3
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kTileVectors = 4;
#elif HWY_TARGET == HWY_AVX2
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kTileVectors = 2;
#else
inline constexpr int64_t kTileRows = 2;
inline constexpr int64_t kTileVectors = 4;
#endif

inline constexpr int64_t kPanelWidth = kTileVectors * kLaneCount;
inline constexpr int64_t kInputStepBytes = 4;

/// A panel that has few columns leaves registers for more rows.
inline constexpr int64_t kNarrowRows = 8;
inline constexpr int64_t kMostNarrowVectors = kLaneCount == 16 ? 3 : 1;

/// How far ahead weights are drawn from L2 into L1, which a slice is too large to stay in.
inline constexpr int64_t kLookaheadBytes = 512;

/// One tile's even share of the next slice's weights.
struct Upcoming {
  uintptr_t address;
  int64_t bytesPerStep;
};

/// The inner loop. Where there are fewer than `kRows`, the first repeats.
template <typename Format, int64_t kRows, int64_t kVectors>
HWY_INLINE void addSlice(const Slice& slice, const Row* rows, int64_t rowCount, Upcoming& upcoming,
                         Tile<Format, kRows, kVectors>& tile) {
  constexpr int64_t kStepBytes = kPanelWidth * Format::kWeightBytes;
  const int64_t runBytes = slice.runLength * kInputStepBytes;
  const std::byte* starts[kRows];
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kRows; ++row) {
    starts[row] = rows[kVectors == kTileVectors || row < rowCount ? row : 0].x;
  }
  const std::byte* weights = slice.weights;
  const int64_t* tap = slice.taps;
  const int64_t* tapsEnd = tap + slice.tapCount;
  // Where a loop might not run at all, GCC passes the sums through the stack.
  do {
    int64_t offset = *tap;
    const int64_t end = offset + runBytes;
    TENSORPORT_UNROLL(2)
    do {
      // With one row or two, this would reach few of the lines and delay the others.
      if constexpr (kVectors > 1 && kRows > 2) {
        prefetch<Cache::kL2>(upcoming.address);
        upcoming.address += upcoming.bytesPerStep;
      }
      if constexpr (kVectors == kTileVectors) {
        prefetch<Cache::kL1, kStepBytes>(reinterpret_cast<uintptr_t>(weights) + kLookaheadBytes);
      }
      tile.addProducts(starts, offset, weights);
      weights += kStepBytes;
      offset += kInputStepBytes;
    } while (offset != end);
  } while (++tap != tapsEnd);
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
