#pragma once

#include <pjrt_c_api.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tensorport/error.h"

namespace tensorport::pjrt {

/// The element type and the shape of a buffer.
struct ArrayType {
  PJRT_Buffer_Type element;
  std::vector<int64_t> dimensions;

  /// Whether XLA packs several elements into a byte. They still travel one to a byte.
  [[nodiscard]] bool isNarrow() const {
    return element == PJRT_Buffer_Type_S2 || element == PJRT_Buffer_Type_U2 ||
           element == PJRT_Buffer_Type_S4 || element == PJRT_Buffer_Type_U4 ||
           element == PJRT_Buffer_Type_F4E2M1FN;
  }

  /// The size on the host.
  [[nodiscard]] size_t byteLength() const {
    size_t length = elementBytes();
    for (const int64_t size : dimensions) {
      if (size < 0 || __builtin_mul_overflow(length, size, &length)) {
        throw Error(kInvalidArgument, "a shape has a negative size or too many elements.");
      }
    }
    return length;
  }

 private:
  [[nodiscard]] size_t elementBytes() const {
    switch (element) {
      case PJRT_Buffer_Type_S16:
      case PJRT_Buffer_Type_U16:
      case PJRT_Buffer_Type_F16:
      case PJRT_Buffer_Type_BF16:
        return 2;
      case PJRT_Buffer_Type_S32:
      case PJRT_Buffer_Type_U32:
      case PJRT_Buffer_Type_F32:
        return 4;
      case PJRT_Buffer_Type_S64:
      case PJRT_Buffer_Type_U64:
      case PJRT_Buffer_Type_F64:
      case PJRT_Buffer_Type_C64:
        return 8;
      case PJRT_Buffer_Type_C128:
        return 16;
      default:
        return 1;
    }
  }
};

}  // namespace tensorport::pjrt
