// A maximum may lose a NaN. The sum has it all the same, and so has every result.

#include "vector/softmax_strip.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "hwy/contrib/math/math-inl.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

using namespace kernels::TENSORPORT_SET;

constexpr float kNoPeak = -std::numeric_limits<float>::infinity();

/// One vector after another, `stride` apart. The last holds `lastWidth` elements.
struct Track {
  const float* x;
  float* result;
  int64_t count;
  int64_t stride;
  int64_t width;
  int64_t lastWidth;

  [[nodiscard]] HWY_INLINE int64_t widthAt(int64_t at) const {
    return at + 1 < count ? width : lastWidth;
  }

  /// The lanes past the end hold -∞, whose exponential is 0.
  [[nodiscard]] HWY_INLINE Floats read(int64_t at) const {
    const int64_t lanes = widthAt(at);
    if (HWY_LIKELY(lanes == kLaneCount)) {
      return load(x + at * stride);
    }
    return hn::IfThenElse(hn::FirstN(kFloats, static_cast<size_t>(lanes)),
                          loadPart(x + at * stride, lanes), splat(kNoPeak));
  }
};

/// e^x for x up to 0, or NaN. Masked scores skip the arithmetic, whose underflow is slow.
HWY_INLINE Floats weightOf(Floats x) {
  const auto counts = x > splat(-104.0F);
  const Floats power = hn::Exp(kFloats, hn::IfThenElseZero(counts, x));
  return hn::IfThenElse(counts, power, hn::IfThenZeroElse(x < zeros(), x));
}

HWY_INLINE Floats peakOf(const Track& track, Floats peak) {
  for (int64_t at = 0; at < track.count; ++at) {
    peak = hn::Max(track.read(at), peak);
  }
  return peak;
}

HWY_INLINE Floats sumOf(const Track& track, Floats peak, bool keepsWeights) {
  // A long sum in one float would drop its small terms.
  constexpr int64_t kTermsPerPart = 256;
  Floats sum = zeros();
  for (int64_t first = 0; first < track.count; first += kTermsPerPart) {
    Floats part = zeros();
    for (int64_t at = first; at < std::min(first + kTermsPerPart, track.count); ++at) {
      const Floats weight = weightOf(track.read(at) - peak);
      part += weight;
      if (keepsWeights) {
        storeSome(track.result + at * track.stride, weight, track.widthAt(at));
      }
    }
    sum += part;
  }
  return sum;
}

HWY_INLINE void finishTrack(const Track& track, Floats peak, Floats sum, bool isLogarithm) {
  if (isLogarithm) {
    const Floats logarithm = hn::IfThenElse(sum == sum, hn::Log(kFloats, sum), sum);
    for (int64_t at = 0; at < track.count; ++at) {
      storeSome(track.result + at * track.stride, track.read(at) - peak - logarithm,
                track.widthAt(at));
    }
    return;
  }
  for (int64_t at = 0; at < track.count; ++at) {
    float* weights = track.result + at * track.stride;
    storeSome(weights, loadSome(weights, track.widthAt(at)) / sum, track.widthAt(at));
  }
}

}  // namespace

void advanceSoftmax(SoftmaxPhase phase, const Strip& strip, StripTotals& totals) {
  // The elements of a lone column are neighbours, so its vectors lie along it.
  const bool isLone = strip.stride == 1;
  for (int64_t column = 0; column < strip.width; column += kLaneCount) {
    const int64_t width = isLone ? kLaneCount : std::min(kLaneCount, strip.width - column);
    const int64_t count = isLone ? (strip.length + kLaneCount - 1) / kLaneCount : strip.length;
    const Track track{.x = strip.x + column,
                      .result = strip.result + column,
                      .count = count,
                      .stride = isLone ? kLaneCount : strip.stride,
                      .width = width,
                      .lastWidth = isLone ? strip.length - (count - 1) * kLaneCount : width};
    float* peaks = &totals.peaks[column];
    float* sums = &totals.sums[column];
    if (phase == SoftmaxPhase::kPeak) {
      const Floats peak = peakOf(track, strip.isFirstPiece ? splat(kNoPeak) : load(peaks));
      store(peaks, isLone ? hn::MaxOfLanes(kFloats, peak) : peak);
      store(sums, zeros());
    } else if (phase == SoftmaxPhase::kSum) {
      const Floats sum = sumOf(track, load(peaks), !strip.isLogarithm);
      store(sums, load(sums) + (isLone ? hn::SumOfLanes(kFloats, sum) : sum));
    } else {
      finishTrack(track, load(peaks), load(sums), strip.isLogarithm);
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
