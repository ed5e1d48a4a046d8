#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace tensorport::kernels {

/// The offsets of the positions along some axes, in row-major order. With no axes it has one, at 0.
class Grid {
 public:
  struct Axis {
    int64_t size;
    int64_t stride;

    friend bool operator==(const Axis&, const Axis&) = default;
  };

  // NOLINTNEXTLINE(modernize-use-equals-default): `Grid{}` would then clear all of `axes_`.
  Grid() {}

  /// Adds an axis inside the others, with a stride of `steps` times `pitch`. Where its size is
  /// below 2 those may be anything. The count and all offsets must fit in 63 bits.
  void add(int64_t size, int64_t pitch, int64_t steps = 1) {
    count_ *= size;
    if (size == 1 || count_ == 0) {
      return;
    }
    const int64_t stride = pitch * steps;
    if (rank_ > 0 && axes_[rank_ - 1].stride == size * stride) {
      size *= axes_[--rank_].size;
    }
    axes_[rank_++] = {.size = size, .stride = stride};
  }

  [[nodiscard]] int64_t count() const { return count_; }

  /// The innermost axis, into which those that continue it have been merged.
  [[nodiscard]] Axis inner() const { return rank_ > 0 ? axes_[rank_ - 1] : Axis{1, 0}; }

  /// Removes the innermost axis, and gives it.
  Axis takeInner() {
    const Axis axis = inner();
    rank_ -= rank_ > 0 ? 1 : 0;
    count_ /= axis.size;
    return axis;
  }

  [[nodiscard]] int64_t offsetOf(int64_t index) const {
    int64_t offset = 0;
    for (size_t axis = rank_; axis-- > 1; index /= axes_[axis].size) {
      offset += index % axes_[axis].size * axes_[axis].stride;
    }
    return rank_ > 0 ? offset + (index * axes_[0].stride) : 0;
  }

  /// Calls `visit(index, offset)` for the positions from `begin` to before `end`.
  template <typename Visit>
  void forEach(int64_t begin, int64_t end, const Visit& visit) const {
    const auto [size, stride] = inner();
    while (begin < end) {
      const int64_t lineEnd = std::min(end, begin + size - (begin % size));
      for (int64_t offset = offsetOf(begin); begin < lineEnd; ++begin, offset += stride) {
        visit(begin, offset);
      }
    }
  }

  friend bool operator==(const Grid& a, const Grid& b) {
    return a.count_ == b.count_ && std::equal(a.axes_.data(), a.axes_.data() + a.rank_,
                                              b.axes_.data(), b.axes_.data() + b.rank_);
  }

 private:
  /// Each has a size of 2 or more, so there cannot be more.
  std::array<Axis, 63> axes_;
  size_t rank_ = 0;
  int64_t count_ = 1;
};

/// How many places a window has along an axis. Its size, stride and dilation are any from 1 up.
inline int64_t placesOf(int64_t length, int64_t size, int64_t stride, int64_t dilation) {
  if (length < 1 || size - 1 > (length - 1) / dilation) {
    return 0;
  }
  return ((length - 1 - ((size - 1) * dilation)) / stride) + 1;
}

}  // namespace tensorport::kernels
