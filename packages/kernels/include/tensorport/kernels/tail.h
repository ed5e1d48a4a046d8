#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::kernels {

/// One function of each element of a layer's result, `x`.
struct Stage {
  enum class Kind : uint8_t {
    kAdd,
    kMultiply,
    kDivide,
    kMaximum,
    kMinimum,
    kLeakyRelu,  ///< `x < 0 ? x * operand : x`
    kLogistic,
    kGelu,
    kTanhGelu,
    kSilu,       ///< `x * logistic(x * numbers[0])`
    kHardSwish,  ///< `x * min(max(x * numbers[0] + numbers[1], 0), numbers[2])`
  };

  /// Whether an operand is `numbers[0]`, or has an element for each column, or for each of x.
  enum class Extent : uint8_t { kNumber, kRow, kWhole };

  Kind kind;
  Extent extent;
  const float* operand;
  std::array<float, 3> numbers;
};

/// Some columns of some rows that follow each other.
struct Patch {
  int64_t row;
  int64_t rowCount;
  int64_t column;
  int64_t columnCount;
};

/// The elementwise steps that follow a layer, which change each piece of its result while that is
/// in the cache. It borrows its arrays, which are dense.
struct Tail {
  static constexpr size_t kMostStages = 12;

  void (*routine)(const Tail& tail, const Patch& patch);
  float* result;
  int64_t rowLength;
  size_t stageCount;
  std::array<Stage, kMostStages + 3> stages;  ///< With room for a bias and two bounds.

  void apply(const Patch& patch) const { routine(*this, patch); }
};

TENSORPORT_DECLARE_FOR_EACH_SET(void applyTail(const Tail& tail, const Patch& patch);)

inline auto tailRoutineOf(InstructionSet set) { return TENSORPORT_FOR_SET(set, applyTail); }

}  // namespace tensorport::kernels
