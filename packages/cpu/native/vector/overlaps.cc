#include "vector/overlaps.h"

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

bool overlapsAny(const Edges<float>& box, const Edges<float*>& others, int64_t count, float limit) {
  for (int64_t at = 0; at < count; at += kLaneCount) {
    const int64_t rest = count - at;
    const Floats height = hn::Min(splat(box.bottom), loadSome(others.bottom + at, rest)) -
                          hn::Max(splat(box.top), loadSome(others.top + at, rest));
    const Floats width = hn::Min(splat(box.right), loadSome(others.right + at, rest)) -
                         hn::Max(splat(box.left), loadSome(others.left + at, rest));
    const Floats shared = hn::Max(height, zeros()) * hn::Max(width, zeros());
    const Floats either = splat(box.area) + loadSome(others.area + at, rest) - shared;
    const auto isBox = hn::FirstN(kFloats, static_cast<size_t>(HWY_MIN(rest, kLaneCount)));
    if (!hn::AllFalse(kFloats, hn::And(isBox, splat(limit) < shared / either))) {
      return true;
    }
  }
  return false;
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
