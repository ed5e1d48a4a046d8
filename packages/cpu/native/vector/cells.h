#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// One step of one sequence. Each array is borrowed, and has `hidden` floats for each of its parts.
struct CellStep {
  /// The input's share of each gate, and the state's, which is `recalled` plus `bias`.
  const float* row;
  const float* recalled;
  const float* bias;
  const float* state;
  float* next;
  int64_t hidden;
};

/// What turns one row of sums of codes into real numbers. Its arrays have one for each column.
struct RecalledCodes {
  const int32_t* columnSums;
  const int32_t* columnZeros;
  const float* columnScales;
  int64_t columnCount;
  int32_t zero;
  /// The sum of the row's codes, each less `zero`.
  int32_t total;
  float scale;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// The gates are input, output, forget and candidate. The state is the output, and then the
    /// cell.
    void stepLstm(const CellStep& step);
    /// The gates are update, reset and candidate.
    void stepGru(const CellStep& step);
    /// In place. Every array reaches to the end of a panel.
    void dequantizeRecalled(const RecalledCodes& codes, float* sums);)

}  // namespace tensorport::cpu
