#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vector/element_routines.h"

namespace tensorport::cpu {

/// A loop over dense elements that takes any count. It owns nothing, and any thread may call it.
struct Routine {
  Loop loop = nullptr;
  /// In bytes, and 0 for an operand that it does not take.
  std::array<uint8_t, 3> operandWidths{};
  uint8_t resultWidth = 0;
  bool isVector = false;
  /// For each element, in the units of tasks.h.
  uint16_t cost = 0;

  explicit operator bool() const { return loop != nullptr; }

  void operator()(const void* a, const void* b, const void* c, void* results, int64_t count) const {
    const int64_t whole = isVector ? count & -kGroup : count;
    if (whole > 0) loop(a, b, c, results, whole);
    if (whole < count) runTail({a, b, c}, results, whole, count - whole);
  }

  /// Pads the last elements to a group.
  void runTail(std::array<const void*, 3> operands, void* results, int64_t first,
               int64_t count) const;
};

}  // namespace tensorport::cpu
