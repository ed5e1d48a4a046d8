#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/array.h"
#include "vector/matrix.h"

namespace tensorport::kernels {

using Four = std::array<int64_t, 4>;

/// A borrowed operand of attention by batch, head, position and feature, whatever order its axes
/// are stored in. An axis of one element repeats.
template <typename T>
struct Heads {
  const T* data;
  Four sizes = {};
  Four strides = {};

  Heads(const Array& array, Integers axes) : data(array.as<T>()) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      sizes[axis] = array.shape[axes[axis]];
      strides[axis] = sizes[axis] > 1 ? array.strides[axes[axis]] : 0;
    }
  }

  /// One element, which repeats along every axis.
  explicit Heads(const T* element) : data(element), sizes{1, 1, 1, 1} {}

  /// With fewer heads than the queries have, each serves a group of them.
  [[nodiscard]] Matrix<T> at(int64_t batch, int64_t head, int64_t headCount) const {
    const int64_t own = sizes[1] == headCount ? head : head / (headCount / sizes[1]);
    return {data + (batch * strides[0]) + (own * strides[1]), strides[2], strides[3]};
  }

  /// The same with a row for each head, for an operand that has one position.
  [[nodiscard]] Matrix<T> acrossHeads(int64_t batch, int64_t head, int64_t headCount) const {
    return {at(batch, head, headCount).data, sizes[1] == headCount ? strides[1] : 0, strides[3]};
  }

  /// Whether `count` neighbours, from a multiple of it, have a head each or all share one.
  [[nodiscard]] bool spans(int64_t count, int64_t headCount) const {
    return sizes[1] == headCount || shares(count, headCount);
  }

  [[nodiscard]] bool shares(int64_t count, int64_t headCount) const {
    return headCount / sizes[1] % count == 0;
  }
};

}  // namespace tensorport::kernels
