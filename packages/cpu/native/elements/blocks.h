#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "elements/box.h"
#include "steps/dims.h"
#include "tensorport/kernels/array.h"

namespace tensorport::cpu {

using kernels::divideRoundingUp;

/// Some axes of a view.
struct Space {
  Dims shape;
  Dims strides;
};

/// Drops the axes of size 1, and joins neighbours that each of `strides` steps through as one.
/// At least one axis remains.
void mergeAxes(Dims& shape, std::span<Dims> strides);

/// Cuts a shape into boxes whose elements are neighbours in row-major order. One axis is cut into
/// pieces: a block has one index of each axis before it, and all of those after it.
class Blocks {
 public:
  struct Block {
    /// The row-major index into the axes before the cut.
    int64_t outer;
    /// Its piece of the axis that is cut.
    int64_t start;
    int64_t length;
    /// Its elements' row-major positions.
    int64_t first;
    int64_t count;
  };

  /// Borrows `shape`, which has an axis and is not empty. No block holds more than `capacity`.
  Blocks(const Dims& shape, int64_t capacity);

  [[nodiscard]] int64_t count() const { return count_; }

  /// How many elements the first block has, which no other exceeds.
  [[nodiscard]] int64_t largest() const { return length_ * inner_; }

  Block operator[](int64_t index) const {
    const int64_t outer = index / pieces_;
    const int64_t start = (index - outer * pieces_) * length_;
    const int64_t length = std::min(length_, shape_[cut_] - start);
    return {outer, start, length, (outer * shape_[cut_] + start) * inner_, length * inner_};
  }

  /// Where a block starts in an array with these strides.
  [[nodiscard]] int64_t offsetOf(const Block& block, const Dims& strides) const {
    int64_t offset = block.start * strides[cut_];
    int64_t rest = block.outer;
    for (size_t axis = cut_; axis-- > 1;) {
      offset += rest % shape_[axis] * strides[axis];
      rest /= shape_[axis];
    }
    return offset + rest * strides[0];
  }

  /// Appends a block's axes to `box`, for a copy from `strides` to places `spacing` apart.
  void describe(const Block& block, const Dims& strides, int64_t spacing, Box& box) const {
    int64_t stride = inner_ * spacing;
    box.append({block.length, strides[cut_], stride});
    for (size_t axis = cut_ + 1; axis < shape_.size(); ++axis) {
      stride /= shape_[axis];
      box.append({shape_[axis], strides[axis], stride});
    }
  }

 private:
  const Dims& shape_;
  size_t cut_;
  int64_t inner_ = 1;
  int64_t length_;
  int64_t pieces_;
  int64_t count_;
};

}  // namespace tensorport::cpu
