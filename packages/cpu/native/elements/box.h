#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "steps/dims.h"

namespace tensorport::cpu {

/// A strided copy that one thread does at once. It allocates nothing, so a task may make one.
class Box {
 public:
  /// The strides count elements.
  struct Axis {
    int64_t size;
    int64_t from;
    int64_t to;
  };

  /// Not defaulted, so that the unused axes are never zeroed.
  Box() {}  // NOLINT(modernize-use-equals-default)

  /// Adds an axis inside the others. Its size is above 0.
  void append(const Axis& axis) {
    if (axis.size == 1) return;
    if (rank_ > 0) {
      Axis& last = axes_[rank_ - 1];
      if (last.from == axis.from * axis.size && last.to == axis.to * axis.size) {
        last = {last.size * axis.size, axis.from, axis.to};
        return;
      }
    }
    axes_[rank_++] = axis;
  }

  [[nodiscard]] size_t rank() const { return rank_; }
  const Axis& operator[](size_t axis) const { return axes_[axis]; }

  /// Whether the elements are neighbours, in order, on both sides.
  [[nodiscard]] bool isRun() const {
    return rank_ == 0 || (rank_ == 1 && axes_[0].from == 1 && axes_[0].to == 1);
  }

  /// `width` is 1, 2, 4, 8 or 16 bytes. The two sides do not overlap.
  void copy(int64_t width, const std::byte* from, std::byte* to) const;

 private:
  std::array<Axis, kMaxRank> axes_;
  size_t rank_ = 0;
};

/// Repeats one element of `width` bytes.
void fill(int64_t width, const std::byte* element, std::byte* to, int64_t count);

/// An element that is moved and never looked at.
template <size_t kWidth>
using Bytes = std::array<std::byte, kWidth>;

/// Calls `use` with the `Bytes` of a width.
template <typename Use>
auto withWidth(int64_t width, const Use& use) {
  switch (width) {
    case 1:
      return use(Bytes<1>{});
    case 2:
      return use(Bytes<2>{});
    case 4:
      return use(Bytes<4>{});
    case 8:
      return use(Bytes<8>{});
    default:
      return use(Bytes<16>{});
  }
}

}  // namespace tensorport::cpu
