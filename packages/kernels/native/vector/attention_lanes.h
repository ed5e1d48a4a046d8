#pragma once

// Moves the rows of some queries into their lanes, and back.

#include <algorithm>
#include <cstdint>

#include "matrix.h"
#include "square.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// Borrowed `[length, stride]` vectors, of which this is one column. Lane `i` is that of row `i` of
/// a matrix with `rowCount` rows, from 1 to as many as there are lanes.
struct LaneColumn {
  Floats* vectors;
  int64_t stride;
  int64_t length;
  int64_t rowCount;
};

/// `count` elements of a row that need not be neighbours, as floats. Spare lanes repeat the last.
template <typename T>
HWY_NOINLINE Floats gatherRow(const T* row, int64_t stride, int64_t count) {
  HWY_ALIGN float lanes[kLaneCount];
  for (int64_t at = 0; at < kLaneCount; ++at) {
    lanes[at] = static_cast<float>(row[std::min(at, count - 1) * stride]);
  }
  return load(&lanes[0]);
}

HWY_INLINE Floats loadRow(const float* row) { return load(row); }

HWY_INLINE Floats loadRow(const uint8_t* row) {
  const hn::Rebind<uint8_t, hn::DFromV<Ints>> bytes;
  return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(bytes, row)));
}

/// Whether all the elements have the same bits, as in most parts of a mask.
HWY_INLINE bool isUniform(const Square& square) {
  const Floats first = splat(hn::GetLane(square[0]));
  Floats differences = zeros();
  TENSORPORT_UNROLL(16)
  for (const Floats& row : square) {
    differences = hn::Or(differences, hn::Xor(row, first));
  }
  return hn::AllTrue(kInts, hn::BitCast(kInts, differences) == hn::Zero(kInts));
}

/// Sets each vector to `change(vector, lanes)`, where `lanes` is that column of `rows`. Spare lanes
/// repeat the last row.
template <typename T, typename Change>
HWY_NOINLINE void changeLanes(const Matrix<T> rows, const LaneColumn column, const Change change) {
  const auto apply = [&](int64_t at, Floats lanes) {
    Floats& vector = column.vectors[at * column.stride];
    vector = change(vector, lanes);
  };
  if (rows.rowStride == 1 && column.rowCount == kLaneCount) {
    for (int64_t at = 0; at < column.length; ++at) {
      apply(at, loadRow(&rows.at(0, at)));
    }
    return;
  }
  if (rows.columnStride != 1 || column.length < kLaneCount) {
    for (int64_t at = 0; at < column.length; ++at) {
      apply(at, gatherRow(&rows.at(0, at), rows.rowStride, column.rowCount));
    }
    return;
  }
  for (int64_t done = 0; done < column.length; done += kLaneCount) {
    // The last square overlaps the one before it.
    const int64_t first = std::min(done, column.length - kLaneCount);
    Square square;
    const T* row = rows.data + first;
    TENSORPORT_UNROLL(16)
    for (int64_t lane = 0; lane < kLaneCount; ++lane) {
      square[lane] = loadRow(row);
      row += lane + 1 < column.rowCount ? rows.rowStride : 0;
    }
    if (!isUniform(square)) {
      turn(square);
    }
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < kLaneCount; ++at) {
      if (first + at >= done) {
        apply(first + at, square[at]);
      }
    }
  }
}

/// Writes each lane, times that of `factors`, as a dense row.
HWY_NOINLINE inline void writeLanes(const LaneColumn column, Floats factors, float* rows,
                                    int64_t rowStride) {
  for (int64_t first = 0; first < column.length; first += kLaneCount) {
    const int64_t count = column.length - first;
    Square square;
    const Floats* vector = column.vectors + (first * column.stride);
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < kLaneCount; ++at) {
      square[at] = *vector * factors;
      vector += at + 1 < count ? column.stride : 0;
    }
    turn(square);
    TENSORPORT_UNROLL(16)
    for (int64_t row = 0; row < kLaneCount; ++row) {
      if (row < column.rowCount) {
        storeSome(rows + (row * rowStride) + first, square[row], count);
      }
    }
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
