#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "steps/products/operands.h"
#include "steps/step.h"
#include "tensorport/kernels/grid.h"
#include "tensorport/kernels/sliding.h"

namespace tensorport::cpu {

/// `numbers`, after `count` of `leading`.
inline Dims prefixed(size_t count, int64_t leading, std::span<const int64_t> numbers) {
  Dims all(count, leading);
  for (const int64_t number : numbers) {
    all.push_back(number);
  }
  return all;
}

/// The attribute `before` of a kernel, which may be missing.
inline std::vector<Size> paddingOf(const Attribute& attributes) {
  return attributes.has("before") ? attributes["before"].sizes() : std::vector<Size>();
}

/// The strides and dilations of a step's window, which has `stillCount` more axes before them.
class Movement {
 public:
  Movement(const Attribute& attributes, size_t stillCount)
      : strides_(prefixed(stillCount, 1, positivesOf(attributes["strides"]))),
        dilations_(prefixed(stillCount, 1, positivesOf(attributes["dilations"]))) {
    require(strides_.size() == dilations_.size(), "it must have a dilation for each stride");
  }

  [[nodiscard]] size_t rank() const { return strides_.size(); }

  /// The shape of x, with the number of the window's places along each of its axes.
  [[nodiscard]] Dims placesIn(const View& x, const Dims& sizes) const {
    Dims shape = x.shape;
    for (size_t axis = 0; axis < rank(); ++axis) {
      require(sizes[axis] >= 1, "its window must not be empty");
      shape[axis] = kernels::placesOf(shape[axis], sizes[axis], strides_[axis], dilations_[axis]);
    }
    return shape;
  }

  /// It borrows its arguments.
  [[nodiscard]] kernels::Sliding over(const View& x, const Dims& sizes, const View& result,
                                      kernels::Integers before = {}) const {
    return {.x = arrayOf(x),
            .width = widthOf(x.dtype),
            .places = result.shape,
            .sizes = sizes,
            .strides = strides_,
            .dilations = dilations_,
            .before = before};
  }

 private:
  Dims strides_;
  Dims dilations_;
};

}  // namespace tensorport::cpu
