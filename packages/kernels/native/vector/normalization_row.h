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

TENSORPORT_DECLARE_FOR_EACH_SET(void normalizeRow(const NormalizationRow& row);)

}  // namespace tensorport::kernels
