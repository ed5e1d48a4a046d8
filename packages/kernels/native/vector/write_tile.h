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

/// The sums less what the zero points add. They wrap, which leaves a result that fits exact.
HWY_INLINE Ints centered(Ints sums, const Finish& finish, const Row& row, int64_t column) {
  sums -= hn::Set(kInts, row.zero) * hn::LoadU(kInts, finish.columnSums + column);
  if (finish.columnZeros != nullptr) {
    sums -= hn::Set(kInts, row.total) * hn::LoadU(kInts, finish.columnZeros + column);
  }
  return sums;
}

HWY_INLINE Floats scaledSums(Ints sums, const Finish& finish, const Row& row, int64_t column) {
  return hn::ConvertTo(kFloats, sums) * (splat(row.scale) * load(finish.columnScales + column));
}

HWY_INLINE Floats dequantized(Ints sums, const Finish& finish, const Row& row, int64_t column) {
  const Ints exact = centered(sums, finish, row, column);
  return finish.givesIntegers ? hn::BitCast(kFloats, exact)
                              : scaledSums(exact, finish, row, column);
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

/// Integer sums come four times as fast as those of floats, so their usual case has its own loop:
/// the whole depth in one slice, and whole pairs of vectors.
template <typename Activate>
HWY_INLINE void writeDequantized(const Slice& slice, const TileSums<Ints> tile,
                                 const Activate& activate) {
  // Copies, which no store to the result could change.
  const Finish finish = *slice.finish;
  const int64_t end = slice.column + slice.columnCount;
  const int64_t first = slice.column;
  for (int64_t at = 0; at < tile.rowCount; ++at) {
    const Row row = tile.rows[at];
    const Ints* sums = tile.sums + (at * tile.vectorCount);
    const auto finished = [&](Ints own, int64_t column) {
      const Floats x = scaledSums(centered(own, finish, row, column), finish, row, column);
      return activate(x + load(finish.bias + column));
    };
    for (int64_t column = first; column < end; column += 2 * kLaneCount, sums += 2) {
      const Floats left = finished(sums[0], column);
      const Floats right = finished(sums[1], column + kLaneCount);
      store(resultOf(row, column), left);
      store(resultOf(row, column + kLaneCount), right);
    }
  }
}

template <typename Sums>
HWY_NOINLINE HWY_FLATTEN void writeTile(const Slice& slice, const TileSums<Sums> tile) {
  if constexpr (std::is_same_v<Sums, Ints>) {
    const Finish* own = slice.finish;
    if (own != nullptr && slice.isFirst && !own->givesIntegers && !own->adds &&
        slice.columnCount % (2 * kLaneCount) == 0) {
      if (own->activation == Activation::kNone) {
        writeDequantized(slice, tile, [](Floats x) { return x; });
      } else {
        writeDequantized(slice, tile, Activator(own->activation));
      }
      return;
    }
  }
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
