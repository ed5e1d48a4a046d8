#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

inline constexpr float kGreatestCode = 255;

/// The bits of the greatest and the least of some floats and 0. In these two orders of bits a NaN
/// lies beyond the infinity of its sign, so it is never lost.
struct CodeRange {
  int32_t greatest = 0;
  uint32_t least = uint32_t{1} << 31U;

  void include(const CodeRange& other) {
    *this = {std::max(greatest, other.greatest), std::max(least, other.least)};
  }

  /// With this and `zero`, the codes just cover the range.
  [[nodiscard]] float scale() const {
    const float range = std::bit_cast<float>(greatest) - std::bit_cast<float>(least);
    return range == 0 ? 1 : range / kGreatestCode;
  }

  [[nodiscard]] uint8_t zero() const {
    const float steps = -std::bit_cast<float>(least) / scale();
    return steps > 0 ? static_cast<uint8_t>(std::rint(std::min(steps, kGreatestCode))) : 0;
  }
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    CodeRange findExtremes(const float* x, int64_t count);
    /// `round(x / scale) + zero`, held from 0 to 255. NaN gives 0.
    void writeCodes(const float* x, int64_t count, float scale, int32_t zero, uint8_t* codes);
    /// The sum of each of `rowCount` dense rows, plus `start`. The sums wrap.
    void totalCodes(const uint8_t* codes, int64_t rowCount, int64_t length, uint32_t start,
                    uint32_t* totals);)

}  // namespace tensorport::cpu
