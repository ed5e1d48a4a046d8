#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/routines.h"

namespace tensorport::kernels {

/// One row of x times whole panels of weights, which are packed as for a `DenseRoutine`. It is for
/// a loop that repeats the product too often to have `multiply` plan each. Its arrays are borrowed.
struct RowProduct {
  const std::byte* x;
  const std::byte* weights;
  /// A plain sum, float32 or int32, for each column of each panel. It is aligned to 64 bytes.
  std::byte* sums;
  int64_t stepCount;
  int64_t panelCount;
  /// Starts with the last panel. Going each way in turn finds the latest weights still in the
  /// cache.
  bool isBackward;
};

using MultiplyRow = void (*)(const RowProduct& product);

/// For the layout of `denseRoutineOf(set, format)`, where the format is float32 or int8.
MultiplyRow rowRoutineOf(InstructionSet set, DenseFormat format);

}  // namespace tensorport::kernels
