#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "steps/step.h"

namespace tensorport::cpu {

struct Extremes {
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t greatest = std::numeric_limits<int64_t>::min();
};

/// Readies an operand of integers for the functions below, and takes the step's scratch for them.
void planIntegers(Planning& planning, size_t operand);

/// Copies such an operand to the scratch as int64, and gives the extremes of that copy.
Extremes readIntegers(const Call& call, size_t operand);

/// Such a copy, which the call owns, of indices into an axis of `size`. Refuses one outside it.
std::span<const int64_t> readPositions(const Call& call, size_t operand, int64_t size);

}  // namespace tensorport::cpu
