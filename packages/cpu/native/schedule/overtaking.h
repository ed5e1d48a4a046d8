#pragma once

#include <limits>

namespace tensorport::cpu {

inline constexpr double kEndlessWork = std::numeric_limits<double>::infinity();

/// Whether a run of this much work goes ahead of one that has started. Runs that are more alike
/// keep their order, which lets them step together.
inline bool overtakes(double work, double startedWork) { return 4 * work < startedWork; }

}  // namespace tensorport::cpu
