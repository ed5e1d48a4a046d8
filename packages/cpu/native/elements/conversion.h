#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dtype.h"
#include "elements/routines.h"

namespace tensorport::cpu {

/// Converts dense elements between any two dtypes. A float rounds to the nearest. It becomes an
/// integer toward zero, stops at the ends of the range, and gives 0 for NaN. An integer wraps.
/// It owns nothing and never changes, so any thread may use it.
class Conversion {
 public:
  /// One routine on the way, and the dtype that it gives.
  struct Leg {
    const Routine* routine;
    DType to;
  };

  /// Every instruction set gives the same numbers.
  Conversion(DType from, DType to,
             kernels::InstructionSet set = kernels::supportedInstructionSets().front());

  /// There are none if the bits stay as they are.
  [[nodiscard]] std::span<const Leg> legs() const { return {legs_.data(), legCount_}; }

  /// For each element, in the units of tasks.h.
  [[nodiscard]] int64_t cost() const;

  /// `to` may be `from` if the dtypes are as wide.
  void operator()(const void* from, void* to, int64_t count) const;

 private:
  std::array<Leg, 4> legs_{};
  size_t legCount_ = 0;
  int64_t fromWidth_;
  int64_t toWidth_;
};

}  // namespace tensorport::cpu
