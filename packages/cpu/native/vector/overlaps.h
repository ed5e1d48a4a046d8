#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// Where a box starts and ends along two directions, and its area: five floats, or five borrowed
/// arrays.
template <typename T>
struct Edges {
  T top;
  T bottom;
  T left;
  T right;
  T area;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Whether the intersection of `box` with one of `count` others is over `limit` of their union.
    /// It is not where an area is NaN.
    bool overlapsAny(const Edges<float>& box, const Edges<float*>& others, int64_t count,
                     float limit);)

}  // namespace tensorport::cpu
