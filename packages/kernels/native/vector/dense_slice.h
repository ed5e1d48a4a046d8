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
}

/// It is never inlined, so that it has all the registers to itself.
template <typename Format, int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyRows(const Slice& slice, const Row* rows, int64_t rowCount,
                               Upcoming upcoming, typename Format::Sums* sums) {
  Tile<Format, kRows, kVectors> tile;
  addSlice(slice, rows, rowCount, upcoming, tile);
  tile.storeTo(sums);
}

/// Computes the first tiles of a slice of float32 that at most clamps, and writes them from the
/// registers. It gives the bits that `writeTile` gives, and a shallow product spends less time on
/// it. Only the last vector may lack columns, and only if `kIsRagged`.
template <int64_t kRows, int64_t kVectors, bool kIsRagged>
HWY_NOINLINE HWY_FLATTEN void computeWholeTiles(const Slice& slice, int64_t tileCount,
                                                Upcoming upcoming) {
  const Finish* finish = slice.finish;
  const int64_t column = slice.column;
  const int64_t lastCount = slice.columnCount - ((kVectors - 1) * kLaneCount);
  const auto isPart = [](int64_t vector) { return kIsRagged && vector == kVectors - 1; };
  const auto read = [&](const float* source, int64_t vector) {
    source += column + (vector * kLaneCount);
    return isPart(vector) ? loadPart(source, lastCount) : load(source);
  };
  for (const Row *rows = slice.rows, *end = rows + (tileCount * kRows); rows != end;
       rows += kRows) {
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      prefetch<Cache::kL1, kVectors * sizeof(Floats)>(
          reinterpret_cast<uintptr_t>(resultOf(rows[row], column)));
    }
    if (finish != nullptr && finish->adds) {
      for (int64_t row = 0; row < kRows; ++row) {
        prefetch<Cache::kL1, kVectors * sizeof(Floats)>(
            reinterpret_cast<uintptr_t>(rows[row].residual + column));
      }
    }
    Tile<Float32, kRows, kVectors> tile;
    addSlice(slice, rows, kRows, upcoming, tile);
    if (!slice.isFirst) {
      tile.update([&](int64_t row, int64_t vector, Floats sums) {
        return sums + read(resultOf(rows[row], 0), vector);
      });
    }
    if (finish != nullptr) {
      tile.update([&](int64_t /*row*/, int64_t vector, Floats sums) {
        return sums + load(finish->bias + column + (vector * kLaneCount));
      });
      if (finish->adds) {
        tile.update([&](int64_t row, int64_t vector, Floats sums) {
          return sums + read(rows[row].residual, vector);
        });
      }
      if (finish->activation != Activation::kNone) {
        const Activator activate(finish->activation);
        tile.update([&](int64_t, int64_t, Floats sums) { return activate.clamp(sums); });
      }
    }
    float* target = nullptr;
    tile.update([&](int64_t row, int64_t vector, Floats sums) {
      target = vector == 0 ? resultOf(rows[row], column) : target + kLaneCount;
      storeSome(target, sums, isPart(vector) ? std::min(lastCount, kLaneCount - 1) : kLaneCount);
      return sums;
    });
  }
}

/// Gives how many of `tileCount` tiles it has computed: all, or none.
template <int64_t kVectors = kTileVectors>
HWY_INLINE int64_t tryWholeTiles(const Slice& slice, int64_t vectorCount, int64_t tileCount,
                                 Upcoming upcoming) {
  if constexpr (kVectors > 1) {
    if (vectorCount < kVectors) {
      constexpr int64_t kFewer = std::min(kVectors - 1, kMostNarrowVectors);
      return tryWholeTiles<kFewer>(slice, vectorCount, tileCount, upcoming);
    }
  }
  constexpr int64_t kRows = kVectors == kTileVectors ? kTileRows : kNarrowRows;
  if (tileCount == 0 || slice.runLength == 0 || slice.columnCount <= (kVectors - 1) * kLaneCount ||
      (slice.finish != nullptr && slice.finish->activation == Activation::kGelu)) {
    return 0;
  }
  (slice.columnCount == kVectors * kLaneCount
       ? computeWholeTiles<kRows, kVectors, false>
       : computeWholeTiles<kRows, kVectors, true>)(slice, tileCount, upcoming);
  return tileCount;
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
  const int64_t done = tryWholeTiles(slice, vectorCount, slice.rowCount / kNarrowRows, {});
  for (int64_t row = done * kNarrowRows; row < slice.rowCount; row += kNarrowRows) {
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
  int64_t done = 0;
  if constexpr (std::is_same_v<Format, Float32>) {
    const int64_t wholeCount =
        size == kTileRows ? tileCount : largerCount * (size + 1 == kTileRows ? 1 : 0);
    done = tryWholeTiles(slice, kTileVectors, wholeCount, upcoming);
    upcoming.address += done * share * slice.tapCount * slice.runLength;
  }
  const Row* rows = slice.rows + (done * kTileRows);
  for (int64_t tile = done; tile < tileCount; ++tile) {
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
