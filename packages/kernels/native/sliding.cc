#include "tensorport/kernels/sliding.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/grid.h"

namespace tensorport::kernels {

void check(const Sliding& sliding) {
  const auto& [x, width, places, sizes, strides, dilations, before] = sliding;
  if (before.empty()) {
    return;
  }
  require(before.size() == sliding.rank(), "before must have an axis for each stride");
  // In doubles, which cannot overflow.
  const auto real = [](int64_t number) { return std::abs(static_cast<double>(number)); };
  double tapCount = 1;
  double reach = 0;
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    const double span = real(before[axis]) + (real(places[axis] - 1) * real(strides[axis])) +
                        (real(sizes[axis] - 1) * real(dilations[axis]));
    reach += span * std::max(real(sliding.pitchOf(axis)), 1.0);
    tapCount *= real(sizes[axis]);
  }
  require(tapCount <= Sliding::kMostPaddedTaps,
          "a window that is padded must have 64 taps at most");
  require(reach < 0x1p56, "the padding is too large");
}

int64_t Sliding::origin() const {
  int64_t offset = 0;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    offset -= before[axis] * pitchOf(axis);
  }
  return offset;
}

Grid Sliding::windows() const {
  Grid grid;
  for (size_t axis = 0; axis < rank(); ++axis) {
    grid.add(places[axis], pitchOf(axis), strides[axis]);
  }
  return grid;
}

Grid Sliding::taps() const {
  Grid grid;
  // Where x has no channels, nothing bounds the sizes, and nothing is read.
  const bool hasChannels = x.rank() == rank() || x.shape.back() > 0;
  for (size_t axis = 0; hasChannels && axis < rank(); ++axis) {
    grid.add(sizes[axis], pitchOf(axis), dilations[axis]);
  }
  return grid;
}

}  // namespace tensorport::kernels
