#include "steps/dims.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "tensorport/error.h"

namespace tensorport::cpu {

void Dims::makeRoom(size_t size) {
  if (size > kMaxRank) {
    throw Error(kLimitExceeded, "a tensor has at most " + std::to_string(kMaxRank) + " axes, not " +
                                    std::to_string(size) + ".");
  }
  if (isInline()) {
    data_ = new int64_t[kMaxRank];
    std::copy(inline_.begin(), inline_.end(), data_);
  }
}

namespace {

[[noreturn]] void refuseOverflow() { throw Error(kLimitExceeded, "a size is too large."); }

}  // namespace

int64_t checkedAdd(int64_t a, int64_t b) {
  using Limits = std::numeric_limits<int64_t>;
  if (b > 0 ? a > Limits::max() - b : a < Limits::min() - b) {
    refuseOverflow();
  }
  return a + b;
}

int64_t checkedMultiply(int64_t a, int64_t b) {
  // It is a little below 2^63, so that rounding hides no overflow.
  constexpr double kLargest = 9.2e18;
  const double product = static_cast<double>(a) * static_cast<double>(b);
  if (product > kLargest || product < -kLargest) {
    refuseOverflow();
  }
  return a * b;
}

}  // namespace tensorport::cpu
