#include "matrix.h"

#include <algorithm>
#include <cstdint>

#include "square.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// For a source whose columns are dense, and counts of at most `kLaneCount`.
HWY_INLINE void copyTransposing(const Matrix<float>& source, int64_t rowCount, int64_t columnCount,
                                float* target, int64_t targetStride) {
  Square square;
  for (int64_t column = 0; column < kLaneCount; ++column) {
    square[column] = column < columnCount ? loadSome(&source.at(0, column), rowCount) : zeros();
  }
  turn(square);
  for (int64_t row = 0; row < rowCount; ++row) {
    storeSome(target + (row * targetStride), square[row], columnCount);
  }
}

/// Adds `kCount` dense rows, each by its weight, to `result`.
template <int64_t kCount>
HWY_INLINE void addRows(const float* weights, const Matrix<float>& rows, int64_t columnCount,
                        float* result) {
  const int64_t nextBytes = kCount * rows.rowStride * int64_t{sizeof(float)};
  Floats factors[kCount];
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kCount; ++row) {
    factors[row] = splat(weights[row]);
  }
  const auto addAt = [&](int64_t at, const auto& read) {
    Floats sum = read(result + at);
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kCount; ++row) {
      const float* source = rows.data + (row * rows.rowStride) + at;
      // A panel's rows are too short for the CPU to see the next coming.
      prefetch<Cache::kL1>(reinterpret_cast<uintptr_t>(source) + nextBytes);
      sum = hn::MulAdd(factors[row], read(source), sum);
    }
    return sum;
  };
  int64_t at = 0;
  for (; at + kLaneCount <= columnCount; at += kLaneCount) {
    store(result + at, addAt(at, [](const float* source) { return load(source); }));
  }
  if (const int64_t rest = columnCount - at; rest > 0) {
    storePart(result + at,
              addAt(at, [rest](const float* source) { return loadPart(source, rest); }), rest);
  }
}

/// Adds the products of `vector` with `kCount` dense columns to `result`.
template <int64_t kCount>
HWY_INLINE void addColumns(const float* vector, const Matrix<float>& columns, int64_t depth,
                           float* result) {
  Floats sums[kCount];
  TENSORPORT_UNROLL(4)
  for (Floats& sum : sums) {
    sum = zeros();
  }
  const auto addAt = [&](int64_t at, const auto& read) {
    const Floats x = read(vector + at);
    TENSORPORT_UNROLL(4)
    for (int64_t column = 0; column < kCount; ++column) {
      const float* source = columns.data + (column * columns.columnStride) + at;
      sums[column] = hn::MulAdd(x, read(source), sums[column]);
    }
  };
  int64_t at = 0;
  for (; at + kLaneCount <= depth; at += kLaneCount) {
    addAt(at, [](const float* source) { return load(source); });
  }
  if (const int64_t rest = depth - at; rest > 0) {
    addAt(at, [rest](const float* source) { return loadPart(source, rest); });
  }
  TENSORPORT_UNROLL(4)
  for (int64_t column = 0; column < kCount; ++column) {
    result[column] += sumOfLanes(sums[column]);
  }
}

void addByRows(const float* vector, Matrix<float> matrix, int64_t depth, int64_t columnCount,
               float* result) {
  constexpr int64_t kRows = 8;
  int64_t row = 0;
  for (; row + kRows <= depth; row += kRows) {
    addRows<kRows>(vector + row, matrix.from(row), columnCount, result);
  }
  for (; row < depth; ++row) {
    addRows<1>(vector + row, matrix.from(row), columnCount, result);
  }
}

void addByColumns(const float* vector, Matrix<float> matrix, int64_t depth, int64_t columnCount,
                  float* result) {
  constexpr int64_t kColumns = 4;
  int64_t column = 0;
  for (; column + kColumns <= columnCount; column += kColumns) {
    addColumns<kColumns>(vector, matrix.from(0, column), depth, result + column);
  }
  for (; column < columnCount; ++column) {
    addColumns<1>(vector, matrix.from(0, column), depth, result + column);
  }
}

}  // namespace

HWY_NOINLINE void copyMatrix(const Matrix<float>& source, int64_t rowCount, int64_t columnCount,
                             float* target, int64_t targetStride) {
  // A copy, which no store to the target could change.
  const Matrix<float> from = source;
  if (from.columnStride != 1 && from.rowStride == 1) {
    for (int64_t column = 0; column < columnCount; column += kLaneCount) {
      for (int64_t row = 0; row < rowCount; row += kLaneCount) {
        copyTransposing(from.from(row, column), std::min(kLaneCount, rowCount - row),
                        std::min(kLaneCount, columnCount - column),
                        target + (row * targetStride) + column, targetStride);
      }
    }
    return;
  }
  for (int64_t row = 0; row < rowCount; ++row, target += targetStride) {
    int64_t at = 0;
    for (; from.columnStride == 1 && at < columnCount; at += kLaneCount) {
      storeSome(target + at, loadSome(&from.at(row, at), columnCount - at), columnCount - at);
    }
    for (; at < columnCount; ++at) {
      target[at] = from.at(row, at);
    }
  }
}

HWY_NOINLINE void addVectorProduct(const float* vector, const Matrix<float>& matrix, int64_t depth,
                                   int64_t columnCount, float* result) {
  if (matrix.rowStride == 1) {
    addByColumns(vector, matrix, depth, columnCount, result);
  } else if (matrix.columnStride == 1) {
    addByRows(vector, matrix, depth, columnCount, result);
  } else {
    for (int64_t row = 0; row < depth; ++row) {
      for (int64_t column = 0; column < columnCount; ++column) {
        result[column] += vector[row] * matrix.at(row, column);
      }
    }
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
