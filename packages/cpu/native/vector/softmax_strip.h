#pragma once

#include <array>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

inline constexpr int64_t kStripWidth = 64;

/// Some rows of at most `kStripWidth` borrowed columns, each of which is one softmax.
struct Strip {
  const float* x;
  float* result;  ///< May be `x`.
  int64_t length;
  int64_t width;
  int64_t stride;
  bool isFirstPiece;
  bool isLogarithm;
};

/// What the phases so far have found for each column.
struct StripTotals {
  std::array<float, kStripWidth> peaks;
  std::array<float, kStripWidth> sums;
};

enum class SoftmaxPhase : uint8_t { kPeak, kSum, kFinish };

/// Every piece of a column goes through one phase before any goes through the next.
inline constexpr std::array kSoftmaxPhases{SoftmaxPhase::kPeak, SoftmaxPhase::kSum,
                                           SoftmaxPhase::kFinish};

TENSORPORT_DECLARE_FOR_EACH_SET(void advanceSoftmax(SoftmaxPhase phase, const Strip& strip,
                                                    StripTotals& totals);)

}  // namespace tensorport::cpu
