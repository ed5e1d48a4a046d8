#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "formats.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"
#include "tile.h"
#include "tile_loop.h"
#include "whole_tiles.h"
#include "write_tile.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// It is never inlined, so that it has all the registers to itself.
template <typename Format, int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyRows(const Slice& slice, const Row* rows, int64_t rowCount,
                               Upcoming upcoming, typename Format::Sums* sums) {
  Tile<Format, kRows, kVectors> tile;
  addSlice(slice, rows, rowCount, upcoming, tile);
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
  const Upcoming none = {reinterpret_cast<uintptr_t>(slice.weights), 0};
  const int64_t done = tryWholeTiles(slice, vectorCount, slice.rowCount / kNarrowRows, none);
  for (int64_t row = done * kNarrowRows; row < slice.rowCount; row += kNarrowRows) {
    computeTile<Format, 1>(slice, multiply, slice.rows + row,
                           std::min(kNarrowRows, slice.rowCount - row), vectorCount, none);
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
