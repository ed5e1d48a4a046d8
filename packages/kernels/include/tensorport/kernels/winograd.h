#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"
#include "tensorport/kernels/sliding.h"
#include "tensorport/kernels/tail.h"
#include "tensorport/kernels/threads.h"

// Convolutions in fewer multiplications, by Winograd's minimal filtering. The weights are
// transformed in each call, so they take no more memory and no longer to load.

namespace tensorport::kernels {

/// A convolution of float32 that passed its step's checks. It borrows its arrays.
struct Filtering {
  Sliding sliding;  ///< Its first axis is the batch, and x `hasDenseRows`.
  int64_t groupCount;
  int64_t columnCount;  ///< Of all the groups.
  const float* weights;
  int64_t stepStride;   ///< The floats from one channel's weights to the next's.
  int64_t panelStride;  ///< And from one panel's to the next's. It is 0 if they are not packed.
  Finish finish;
  const float* residual;
  float* result;
  const Tail* tail;
};

struct WinogradScheme;

/// The quickest, or null if the direct sums are quicker. It reads only shapes, and not the batch's.
const WinogradScheme* chooseScheme(InstructionSet set, const Filtering& filtering);

int64_t scratchBytesFor(const WinogradScheme& scheme, const Filtering& filtering,
                        int64_t threadCount);

/// A tile's rounding errors follow its largest element, and an infinity would spread over all of
/// it. So this gives false if a sum is not less than 2²⁴, and the caller computes them directly.
[[nodiscard]] bool filter(const WinogradScheme& scheme, const Filtering& filtering,
                          Threads& threads, std::span<std::byte> scratch);

}  // namespace tensorport::kernels
