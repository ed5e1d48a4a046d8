#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorport::cpu {

/// `to[row * toStride + column] = from[column * fromStride + row]`, on borrowed elements of 1, 2, 4
/// or 8 bytes. There are at least 16 bytes of rows. So there are of columns, unless those are 2 or
/// 4, and `toStride` is their number.
struct Transposition {
  int64_t width;
  int64_t rows;
  int64_t columns;
  const std::byte* from;
  int64_t fromStride;
  std::byte* to;
  int64_t toStride;
};

/// Memory bounds it, so the vectors that every processor has are enough.
namespace baseline {
void transpose(const Transposition& plane);
}

}  // namespace tensorport::cpu
