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

/// The most rows that `normalizeRows` takes.
inline constexpr int64_t kMostRowsTogether = 8;

/// Takes each pass over all the rows in turn, since a short row alone spends its time waiting for
/// its sums. Gives a bit for each row that needs more than float's range or digits. Its result then
/// holds its sum with the residual.
TENSORPORT_DECLARE_FOR_EACH_SET(uint32_t normalizeRows(const NormalizationRow* rows,
                                                       int64_t count);)

}  // namespace tensorport::kernels
