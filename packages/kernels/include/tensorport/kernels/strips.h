#pragma once

#include "tensorport/kernels/filtering.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::kernels {

/// Computes a convolution whose groups are no wider than a vector, with a filter for each channel.
/// A strip of neighbouring windows reads each of its inputs once. The weights are not packed, and
/// the finish only adds a bias and clamps. It gives false, and does nothing, for a shape that has
/// no routine.
[[nodiscard]] bool filterInStrips(InstructionSet set, const Filtering& filtering, Threads& threads);

}  // namespace tensorport::kernels
