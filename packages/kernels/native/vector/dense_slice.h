#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "formats.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"
#include "tile.h"
#include "write_tile.h"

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

/// The inner loop. It is never inlined, so that it has all the registers to itself. Where there are
/// fewer than `kRows`, the first repeats.
template <typename Format, int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyRows(const Slice& slice, const Row* rows, int64_t rowCount,
                               Upcoming upcoming, typename Format::Sums* sums) {
  constexpr int64_t kStepBytes = kPanelWidth * Format::kWeightBytes;
  const int64_t runBytes = slice.runLength * kInputStepBytes;
  Tile<Format, kRows, kVectors> tile;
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
      if constexpr (kVectors == kTileVectors) {
        prefetch<Cache::kL2>(upcoming.address);
        upcoming.address += upcoming.bytesPerStep;
        prefetch<Cache::kL1, kStepBytes>(reinterpret_cast<uintptr_t>(weights) + kLookaheadBytes);
      }
      tile.addProducts(starts, offset, weights);
      weights += kStepBytes;
      offset += kInputStepBytes;
    } while (offset != end);
  } while (++tap != tapsEnd);
  tile.storeTo(sums);
}

template <typename Format>
using Multiply = void (*)(const Slice&, const Row*, int64_t, Upcoming, typename Format::Sums*);

template <typename Format, int64_t kRows = kTileRows>
HWY_INLINE Multiply<Format> multiplyOfRows(int64_t rowCount) {
  if constexpr (kRows > 1) {
    if (rowCount < kRows) {
      return multiplyOfRows<Format, kRows - 1>(rowCount);
    }
  }
  return multiplyRows<Format, kRows, kTileVectors>;
}

template <typename Format, int64_t kVectors = kMostNarrowVectors>
HWY_INLINE Multiply<Format> multiplyOfVectors(int64_t vectorCount) {
  if constexpr (kVectors > 1) {
    if (vectorCount < kVectors) {
      return multiplyOfVectors<Format, kVectors - 1>(vectorCount);
    }
  }
  return multiplyRows<Format, kNarrowRows, kVectors>;
}

/// Computes one tile, with the inner loop that `multiply` gives.
template <typename Format, int64_t kColumnBytes>
HWY_INLINE void computeTile(const Slice& slice, Multiply<Format> multiply, const Row* rows,
                            int64_t rowCount, int64_t vectorCount, Upcoming upcoming) {
  using Sums = typename Format::Sums;
  for (int64_t row = 0; row < rowCount; ++row) {
    prefetch<Cache::kL1, kColumnBytes>(
        reinterpret_cast<uintptr_t>(resultOf(rows[row], slice.column)));
  }
  Sums sums[std::max(kTileRows * kTileVectors, kNarrowRows * kMostNarrowVectors)];
  if (HWY_LIKELY(slice.runLength > 0)) {
    multiply(slice, rows, rowCount, upcoming, &sums[0]);
  } else {
    for (int64_t at = 0; at < rowCount * vectorCount; ++at) {
      sums[at] = hn::Zero(hn::DFromV<Sums>());
    }
  }
  writeTile<Sums>(slice, {&sums[0], rows, rowCount, vectorCount});
}

template <typename Format>
void computeNarrowSlice(const Slice& slice, int64_t vectorCount) {
  const Multiply<Format> multiply = multiplyOfVectors<Format>(vectorCount);
  for (int64_t row = 0; row < slice.rowCount; row += kNarrowRows) {
    computeTile<Format, 1>(slice, multiply, slice.rows + row,
                           std::min(kNarrowRows, slice.rowCount - row), vectorCount, {});
  }
}

/// Rows are shared out evenly, because a tile of one or two has too few sums to keep the
/// multipliers busy.
template <typename Format>
HWY_NOINLINE void computeSlice(const Slice& slice) {
  if constexpr (std::is_same_v<Format, Float32>) {
    const int64_t vectorCount = (slice.columnCount + kLaneCount - 1) / kLaneCount;
    if (vectorCount <= kMostNarrowVectors && slice.rowCount > kNarrowRows / 2) {
      computeNarrowSlice<Format>(slice, vectorCount);
      return;
    }
  }
  const int64_t tileCount = (slice.rowCount + kTileRows - 1) / kTileRows;
  const int64_t size = slice.rowCount / tileCount;
  const int64_t largerCount = slice.rowCount % tileCount;
  const int64_t share = ((kPanelWidth * Format::kWeightBytes) + tileCount - 1) / tileCount;
  Upcoming upcoming = {reinterpret_cast<uintptr_t>(slice.nextWeights), share};
  const Row* rows = slice.rows;
  for (int64_t tile = 0; tile < tileCount; ++tile) {
    const int64_t count = size + (tile < largerCount ? 1 : 0);
    computeTile<Format, kPanelWidth * sizeof(float)>(slice, multiplyOfRows<Format>(count), rows,
                                                     count, kTileVectors, upcoming);
    rows += count;
    upcoming.address += share * slice.tapCount * slice.runLength;
  }
}

template <typename Format>
constexpr DenseRoutine denseRoutineFor(const char* extension = "") {
  return {{.computeSlice = computeSlice<Format>, .panelWidth = kPanelWidth, .cost = kMultiplyCost},
          Format::kInput,
          Format::kWeight,
          Format::kDepthPerStep,
          extension};
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
