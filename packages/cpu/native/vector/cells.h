#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// One step of one sequence. Each array is borrowed, and has `hidden` floats for each of its parts.
struct CellStep {
  /// The input's share of each gate, and the state's.
  const float* row;
  const float* recalled;
  const float* state;
  float* next;
  int64_t hidden;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// The gates are input, output, forget and candidate. The state is the output, and then the
    /// cell.
    void stepLstm(const CellStep& step);
    /// The gates are update, reset and candidate.
    void stepGru(const CellStep& step);)

}  // namespace tensorport::cpu
