#pragma once

#include <cstdint>
#include <type_traits>

#include "activator.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

HWY_INLINE float* resultOf(const Row& row, int64_t column) {
  return reinterpret_cast<float*>(row.result) + column;
}

/// The sums of a tile, as `[rowCount, vectorCount]`.
template <typename Sums>
struct TileSums {
  const Sums* sums;
  const Row* rows;
  int64_t rowCount;
  int64_t vectorCount;
};

/// The sums wrap, which leaves a result that fits exact.
HWY_INLINE Floats dequantized(Ints sums, const Finish& finish, const Row& row, int64_t column) {
  const Ints exact =
      sums - (hn::Set(kInts, row.zero) * hn::LoadU(kInts, finish.columnSums + column));
  if (finish.givesIntegers) {
    return hn::BitCast(kFloats, exact);
  }
  return hn::ConvertTo(kFloats, exact) * (splat(row.scale) * load(finish.columnScales + column));
}

HWY_INLINE Floats dequantized(Floats sums, const Finish& /*finish*/, const Row& /*row*/,
                              int64_t /*column*/) {
  return sums;
}

/// Calls `write(row, sums)` for the vector of columns that begins `at` columns into the panel.
template <typename Sums, typename Write>
HWY_INLINE void forEachRow(const TileSums<Sums>& tile, int64_t at, const Write& write) {
  const Sums* sums = tile.sums + (at / kLaneCount);
  for (int64_t row = 0; row < tile.rowCount; ++row, sums += tile.vectorCount) {
    write(tile.rows[row], *sums);
  }
}

template <typename Sums>
HWY_NOINLINE HWY_FLATTEN void writeTile(const Slice& slice, const TileSums<Sums> tile) {
  // Copies, which no store to the result could change.
  const bool finishes = slice.finish != nullptr;
  const Finish finish = finishes ? *slice.finish : Finish{};
  const bool isFirst = slice.isFirst;
  const Activator activate(finish.activation);
  const bool isSimple =
      std::is_same_v<Sums, Floats> && isFirst && !finish.adds && activate.onlyClamps();
  for (int64_t at = 0; at < slice.columnCount; at += kLaneCount) {
    const int64_t column = slice.column + at;
    const int64_t count = slice.columnCount - at;
    const Floats bias = finishes ? load(finish.bias + column) : zeros();
    // A shallow product spends much of its time here, so the usual case has no branches.
    if (isSimple && count >= kLaneCount) {
      forEachRow(tile, at, [&](const Row& row, Sums sums) {
        store(resultOf(row, column), activate.clamp(hn::BitCast(kFloats, sums) + bias));
      });
      continue;
    }
    forEachRow(tile, at, [&](const Row& row, Sums sums) {
      float* target = resultOf(row, column);
      if (!isFirst) {
        sums += hn::BitCast(hn::DFromV<Sums>(), loadSome(target, count));
      }
      Floats x = finishes ? dequantized(sums, finish, row, column) : hn::BitCast(kFloats, sums);
      if (finishes && !finish.givesIntegers) {
        x += bias;
        x = activate(finish.adds ? x + loadSome(row.residual + column, count) : x);
      }
      storeSome(target, x, count);
    });
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
