#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/filtering.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/threads.h"

// Convolutions in fewer multiplications, by Winograd's minimal filtering. The weights are
// transformed in each call, so they take no more memory and no longer to load.

namespace tensorport::kernels {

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
