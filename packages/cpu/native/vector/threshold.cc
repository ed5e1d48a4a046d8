#include "vector/threshold.h"

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

int64_t skipAtMost(const float* x, int64_t first, int64_t end, float sign, float bar) {
  for (; end - first > kLaneCount; first += kLaneCount) {
    const auto fails = hn::Not(load(x + first) * splat(sign) <= splat(bar));
    if (!hn::AllFalse(kFloats, fails)) {
      return first + static_cast<int64_t>(hn::FindKnownFirstTrue(kFloats, fails));
    }
  }
  return first;
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
