#pragma once

#include <algorithm>
#include <cstdint>

#include "activator.h"
#include "formats.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"
#include "tile.h"
#include "tile_loop.h"
#include "write_tile.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// How far ahead a slice that `isTall` prefetches its rows.
inline constexpr int64_t kTilesAhead = 3;

HWY_NOINLINE inline void applyGelu(const Row* rows, int64_t rowCount, int64_t column,
                                   int64_t count) {
  for (int64_t row = 0; row < rowCount; ++row) {
    float* result = resultOf(rows[row], column);
    for (int64_t at = 0; at < count; at += kLaneCount) {
      storeSome(result + at, gelu(loadSome(result + at, count - at)), count - at);
    }
  }
}

/// Computes the first tiles of a slice of float32, and writes them from the
/// registers. It gives the bits that `writeTile` gives, and a shallow product spends less time on
/// it. Only the last vector may lack columns, and only if `kIsRagged`.
template <int64_t kRows, int64_t kVectors, bool kIsRagged>
HWY_NOINLINE HWY_FLATTEN void computeWholeTiles(const Slice& slice, int64_t tileCount,
                                                Upcoming upcoming) {
  const Finish* finish = slice.finish;
  const bool isGelu = finish != nullptr && finish->activation == Activation::kGelu;
  const int64_t column = slice.column;
  const int64_t lastCount = slice.columnCount - ((kVectors - 1) * kLaneCount);
  const auto isPart = [](int64_t vector) { return kIsRagged && vector == kVectors - 1; };
  const auto read = [&](const float* source, int64_t vector) {
    source += column + (vector * kLaneCount);
    return isPart(vector) ? loadPart(source, lastCount) : load(source);
  };
  for (const Row *rows = slice.rows, *end = rows + (tileCount * kRows); rows != end;
       rows += kRows) {
    // A shallow tile is over sooner than memory answers.
    const uintptr_t ahead = (rows[1].result - rows[0].result) * kTilesAhead * kRows;
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      prefetch<Cache::kL1, kVectors * sizeof(Floats)>(
          reinterpret_cast<uintptr_t>(resultOf(rows[row], column)) + (slice.isTall ? ahead : 0));
    }
    if (finish != nullptr && finish->adds) {
      for (int64_t row = 0; row < kRows; ++row) {
        prefetch<Cache::kL1, kVectors * sizeof(Floats)>(
            reinterpret_cast<uintptr_t>(rows[row].residual + column) + (slice.isTall ? ahead : 0));
      }
    }
    if (slice.isTall && slice.tapCount == 1) {
      const uintptr_t pitch = rows[1].x - rows[0].x;
      upcoming = {reinterpret_cast<uintptr_t>(rows[0].x) + (pitch * kTilesAhead * kRows),
                  kRows * kInputStepBytes};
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
      if (finish->activation != Activation::kNone && !isGelu) {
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
    if (isGelu) {
      applyGelu(rows, kRows, column, slice.columnCount);
    }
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
  if (tileCount == 0 || slice.runLength == 0 || slice.columnCount <= (kVectors - 1) * kLaneCount) {
    return 0;
  }
  (slice.columnCount == kVectors * kLaneCount
       ? computeWholeTiles<kRows, kVectors, false>
       : computeWholeTiles<kRows, kVectors, true>)(slice, tileCount, upcoming);
  return tileCount;
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
