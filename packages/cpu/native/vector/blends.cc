#include "vector/blends.h"

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

using namespace kernels::TENSORPORT_SET;

/// The usual case, with its taps in registers.
HWY_INLINE void blendPair(const Taps& taps, float* result) {
  const float* a = taps.x + taps.offsets[0];
  const float* b = taps.x + taps.offsets[1];
  const Floats first = splat(taps.weights[0]);
  const Floats second = splat(taps.weights[1]);
  for (int64_t at = 0; at < taps.width; at += kLaneCount) {
    const int64_t rest = taps.width - at;
    const Floats sum = hn::MulAdd(loadSome(b + at, rest), second, loadSome(a + at, rest) * first);
    storeSome(result + at, sum, rest);
  }
}

HWY_INLINE void blendRuns(const Taps& taps, float* result) {
  for (int64_t at = 0; at < taps.width; at += kLaneCount) {
    Floats sum = splat(-0.0F);
    for (int64_t tap = 0; tap < taps.count; ++tap) {
      if (!taps.skipsZeros || taps.weights[tap] != 0) {
        const Floats run = loadSome(taps.x + taps.offsets[tap] + at, taps.width - at);
        sum = hn::MulAdd(run, splat(taps.weights[tap]), sum);
      }
    }
    storeSome(result + at, sum, taps.width - at);
  }
}

}  // namespace

void blendTaps(const Taps& taps, int64_t places, float* result) {
  Taps own = taps;
  for (int64_t place = 0; place < places; ++place) {
    if (own.count == 2 && !own.skipsZeros) {
      blendPair(own, result + place * own.width);
    } else {
      blendRuns(own, result + place * own.width);
    }
    own.offsets += own.count;
    own.weights += own.count;
  }
}

void poolTaps(const Taps& taps, bool adds, float* result) {
  for (int64_t at = 0; at < taps.width; at += kLaneCount) {
    const int64_t rest = taps.width - at;
    Floats pooled = loadSome(result + at, rest);
    for (int64_t tap = 0; tap < taps.count; ++tap) {
      const Floats term =
          loadSome(taps.x + taps.offsets[tap] + at, rest) * splat(taps.weights[tap]);
      pooled = adds ? pooled + term
                    : hn::IfThenElse(hn::Or(pooled < term, hn::IsNaN(term)), term, pooled);
    }
    storeSome(result + at, pooled, rest);
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
