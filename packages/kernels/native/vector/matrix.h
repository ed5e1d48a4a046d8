#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::kernels {

/// A borrowed matrix. Its strides are in elements.
template <typename T>
struct Matrix {
  const T* data;
  int64_t rowStride;
  int64_t columnStride;

  [[nodiscard]] const T& at(int64_t row, int64_t column) const {
    return data[(row * rowStride) + (column * columnStride)];
  }

  /// The part that begins at this element.
  [[nodiscard]] Matrix from(int64_t row, int64_t column = 0) const {
    return {data + (row * rowStride) + (column * columnStride), rowStride, columnStride};
  }

  [[nodiscard]] Matrix transposed() const { return {data, columnStride, rowStride}; }
};

/// Copies a matrix into rows that lie `targetStride` elements apart.
TENSORPORT_DECLARE_FOR_EACH_SET(void copyMatrix(const Matrix<float>& source, int64_t rowCount,
                                                int64_t columnCount, float* target,
                                                int64_t targetStride);)

/// Adds `[depth]` times `[depth, columnCount]` to `result`. It is quick if either stride is 1.
TENSORPORT_DECLARE_FOR_EACH_SET(void addVectorProduct(const float* vector,
                                                      const Matrix<float>& matrix, int64_t depth,
                                                      int64_t columnCount, float* result);)

}  // namespace tensorport::kernels
