#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/grid.h"

namespace tensorport::kernels {

/// How a window moves over the first axes of x. Each list is borrowed, and has a number for each of
/// those axes. Sizes, strides and dilations are 1 or more.
struct Sliding {
  /// The most taps of a window that may lie outside x.
  static constexpr int64_t kMostPaddedTaps = 64;

  Array x;
  int64_t width;  ///< The bytes of an element.
  Integers places;
  Integers sizes;
  Integers strides;
  Integers dilations;
  /// Unless it is empty, zeros surround x, and the first window begins this far before it.
  Integers before;

  [[nodiscard]] size_t rank() const { return sizes.size(); }

  /// How many windows lie wholly inside x.
  [[nodiscard]] int64_t placesInside(size_t axis) const {
    return placesOf(x.shape[axis], sizes[axis], strides[axis], dilations[axis]);
  }

  /// The bytes from one element of x to the next, or 0 if there is no next.
  [[nodiscard]] int64_t pitchOf(size_t axis) const {
    return x.shape[axis] > 1 && x.count() > 0 ? x.strides[axis] * width : 0;
  }

  // These are for windows that have a place, and either lie inside x or passed `check`.

  /// Where the first window begins, from the `data` of x.
  [[nodiscard]] int64_t origin() const;

  /// Where each window begins, from the origin.
  [[nodiscard]] Grid windows() const;

  /// Where each element of a window lies, from its start.
  [[nodiscard]] Grid taps() const;
};

/// Throws `std::invalid_argument` for a `before` that does not fit.
void check(const Sliding& sliding);

}  // namespace tensorport::kernels
