#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/copy.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// Refuses an `x` that would leave `room`, with `before` elements ahead of it along each axis.
inline void requireRoom(const View& x, const Dims& before, const View& room) {
  bool fits = x.rank() == room.rank() && before.size() == x.rank();
  for (size_t axis = 0; fits && axis < x.rank(); ++axis) {
    fits = before[axis] >= 0 && before[axis] <= room.shape[axis] - x.shape[axis];
  }
  if (!fits) {
    refuse(describe(x) + " does not fit in " + describe(room) + " after " + describe(before));
  }
}

/// Fills the two borders of each axis in turn, which leaves the place of `x`. `room` may be
/// strided.
inline void padInto(kernels::Threads& threads, const View& x, const View& fill, const Dims& before,
                    const View& room) {
  const int64_t width = widthOf(x.dtype);
  const Dims repeating(x.rank(), 0);
  Dims rest = room.shape;
  std::byte* corner = room.data;
  const auto fillBorder = [&](size_t axis, int64_t start, int64_t length) {
    rest[axis] = length;
    if (length > 0) {
      copyStrided(threads, rest, width, fill.data, repeating,
                  corner + start * room.strides[axis] * width, room.strides);
    }
  };
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t end = before[axis] + x.shape[axis];
    fillBorder(axis, 0, before[axis]);
    fillBorder(axis, end, room.shape[axis] - end);
    if (x.shape[axis] == 0) {
      return;
    }
    rest[axis] = x.shape[axis];
    corner += before[axis] * room.strides[axis] * width;
  }
  copyStrided(threads, x, corner, room.strides);
}

}  // namespace tensorport::cpu
