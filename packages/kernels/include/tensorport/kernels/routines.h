#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"

namespace tensorport::kernels {

/// The routines on float32 of one instruction set, for `multiply`. None takes packed weights.
struct FloatRoutines {
  /// For many rows. It packs each slice of the weights before it multiplies.
  Routine matrices;
  /// For a few rows, or one column. It reads the weights where they lie.
  Routine vectors;
  /// Each column sums its own elements of x, each times a weight. A run is one step, the weights'
  /// columns are dense, and a finish is a bias and any activation but GELU.
  Routine depthwise;
  /// The same with no weights and no finish. NaN spreads, and -0 is less than 0.
  Routine add;
  Routine multiply;
  Routine maximum;
  Routine minimum;
};

const FloatRoutines& floatRoutinesOf(InstructionSet set);

enum class DenseFormat : uint8_t { kFloat32, kBfloat16, kInt8 };

/// Its member of core's `Kernels`, such as "denseInt8".
const char* nameOf(DenseFormat format);

/// The best that this CPU has within `set`. Saved models hold weights in each one's layout.
const DenseRoutine& denseRoutineOf(InstructionSet set, DenseFormat format);

}  // namespace tensorport::kernels
