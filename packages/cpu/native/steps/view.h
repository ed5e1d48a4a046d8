#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "dtype.h"
#include "steps/dims.h"

namespace tensorport::cpu {

/// No shape's sizes multiply to more, with each 0 taken as 1.
inline constexpr int64_t kMaxElements = int64_t{1} << 48;

/// A value in one run. It borrows its memory, which lasts until the step returns.
struct View {
  /// The element whose indices are all 0, aligned as its dtype needs. It is null while planning.
  std::byte* data = nullptr;
  DType dtype = DType::kFloat32;
  Dims shape;
  /// In elements. One may be 0 or negative, and means nothing where the size is below 2.
  Dims strides;

  [[nodiscard]] size_t rank() const { return shape.size(); }
  [[nodiscard]] int64_t count() const { return productOf(shape); }

  /// What it takes when it is dense.
  [[nodiscard]] int64_t byteLength() const { return count() * widthOf(dtype); }

  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }

  /// Whether its elements lie in row-major order with no gaps. An empty view's do.
  [[nodiscard]] bool isDense() const {
    int64_t stride = 1;
    bool isOrdered = true;
    for (size_t axis = rank(); axis-- > 0;) {
      isOrdered = isOrdered && (shape[axis] == 1 || strides[axis] == stride);
      stride *= shape[axis];
    }
    return isOrdered || stride == 0;
  }
};

/// For errors: `[2, 3]` and `float32 [2, 3]`.
std::string describe(const Dims& dims);
std::string describe(const View& view);

}  // namespace tensorport::cpu
