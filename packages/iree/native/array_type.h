#pragma once

#include <iree/hal/api.h>

#include <climits>
#include <cstddef>
#include <vector>

#include "tensorport/error.h"

namespace tensorport::iree {

/// The element type and the shape of a buffer.
struct ArrayType {
  iree_hal_element_type_t element;
  std::vector<iree_hal_dim_t> dimensions;

  /// Elements narrower than a byte are packed.
  [[nodiscard]] size_t byteLength() const {
    size_t bits = iree_hal_element_bit_count(element);
    for (const iree_hal_dim_t size : dimensions) {
      if (__builtin_mul_overflow(bits, size, &bits)) {
        throw Error(kInvalidArgument, "a shape has a negative size or too many elements.");
      }
    }
    return (bits / CHAR_BIT) + (bits % CHAR_BIT == 0 ? 0 : 1);
  }
};

}  // namespace tensorport::iree
