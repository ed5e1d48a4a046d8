#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::kernels {

/// One row that is normalized. Each array is borrowed, and has `length` elements.
struct NormalizationRow {
  const float* x;
  const float* residual;  ///< May be null.
  const float* scale;
  const float* bias;
  float* result;  ///< May be `x` or `residual`.
  int64_t length;
  float epsilon;
  bool centers;
};

/// Gives false for a row that needs more than float's range or digits. The result then holds its
/// sum with the residual.
TENSORPORT_DECLARE_FOR_EACH_SET(bool normalizeRow(const NormalizationRow& row);)

}  // namespace tensorport::kernels
