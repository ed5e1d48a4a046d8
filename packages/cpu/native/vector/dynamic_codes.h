#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// The bits of the greatest and the least of some floats and 0. In these two orders of bits a NaN
/// lies beyond the infinity of its sign, so it is never lost.
struct Extremes {
  int32_t greatest = 0;
  uint32_t least = uint32_t{1} << 31U;
};

inline constexpr float kGreatestCode = 255;

TENSORPORT_DECLARE_FOR_EACH_SET(
    Extremes findExtremes(const float* x, int64_t count);
    /// `round(x / scale) + zero`, held from 0 to 255. NaN gives 0.
    void writeCodes(const float* x, int64_t count, float scale, int32_t zero, uint8_t* codes);
    /// The sum of each of `rowCount` dense rows, plus `start`. The sums wrap.
    void totalCodes(const uint8_t* codes, int64_t rowCount, int64_t length, uint32_t start,
                    uint32_t* totals);)

}  // namespace tensorport::cpu
