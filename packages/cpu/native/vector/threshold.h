#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Passes elements from `first` on while `x × sign <= bar`. It stops at the first that is not,
    /// or else within a vector of `end`, which it never reaches.
    int64_t skipAtMost(const float* x, int64_t first, int64_t end, float sign, float bar);)

}  // namespace tensorport::cpu
