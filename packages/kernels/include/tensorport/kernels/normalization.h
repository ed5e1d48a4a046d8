#pragma once

#include <optional>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::kernels {

/// The operands, result and attributes of `normalization`, which pjrt's docs/kernels.md describes.
/// All are dense, and the result may have the memory of `x` or of `residual`.
struct NormalizationCall {
  Array x;
  std::optional<Array> valid;  ///< Without it, every row is.
  Array scale;
  Array bias;
  std::optional<Array> residual;
  Array result;
  float epsilon = 0;
  bool centers = false;
};

/// Throws `std::invalid_argument` for operands that do not fit.
void check(const NormalizationCall& call);

/// Computes a call that passed `check`.
void normalization(InstructionSet set, const NormalizationCall& call, Threads& threads);

}  // namespace tensorport::kernels
