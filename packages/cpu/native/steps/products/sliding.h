#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "steps/products/operands.h"
#include "steps/step.h"
#include "tensorport/kernels/grid.h"
#include "tensorport/kernels/product.h"

namespace tensorport::cpu {

/// How a window moves along the axes of x from `firstAxis` on, one for each stride.
class Sliding {
 public:
  Sliding(const Attribute& attributes, size_t firstAxis)
      : strides_(positivesOf(attributes["strides"])),
        dilations_(positivesOf(attributes["dilations"])),
        firstAxis_(firstAxis) {
    require(strides_.size() == dilations_.size(), "it must have a dilation for each stride");
  }

  [[nodiscard]] size_t rank() const { return strides_.size(); }

  /// The shape of x, with the number of the window's places along each of its axes.
  [[nodiscard]] Dims placesIn(const View& x, const Dims& sizes) const {
    Dims shape = x.shape;
    for (size_t axis = 0; axis < rank(); ++axis) {
      require(sizes[axis] >= 1, "its window must not be empty");
      int64_t& length = shape[firstAxis_ + axis];
      length = kernels::placesOf(length, sizes[axis], strides_[axis], dilations_[axis]);
    }
    return shape;
  }

  /// Lists the places up to the window's last axis, and the taps. There must be a place.
  void describe(const View& x, const Dims& sizes, const Dims& places, kernels::Rows& rows,
                kernels::Window& window) const {
    for (size_t axis = 0; axis < firstAxis_; ++axis) {
      rows.places.add(places[axis], pitchOf(x, axis));
    }
    for (size_t axis = 0; axis < rank(); ++axis) {
      const int64_t pitch = pitchOf(x, firstAxis_ + axis);
      rows.places.add(places[firstAxis_ + axis], pitch, strides_[axis]);
      window.taps.add(window.runLength > 0 ? sizes[axis] : 1, pitch, dilations_[axis]);
    }
  }

 private:
  Dims strides_;
  Dims dilations_;
  size_t firstAxis_;
};

}  // namespace tensorport::cpu
