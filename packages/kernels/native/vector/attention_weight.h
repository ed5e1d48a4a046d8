#pragma once

#include <cstdint>
#include <limits>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// e^x for x up to 0, or NaN, with a relative error of about 2e-7. It gives 0 where the result
/// would be less than 2^-126.5.
HWY_INLINE Floats weightOfScore(Floats x) {
  const Floats least = splat(-88.0F);
  // x86 gives the second operand if either is NaN.
  const Floats held = HWY_ARCH_X86 ? hn::Max(least, x) : hn::IfThenElse(x < least, least, x);
  // Adding this rounds to an integer, and leaves it in the lowest bits with a float's bias.
  const Floats rounder = splat(0x1.8p23F + 127);
  const Floats log2E = splat(1.44269504F);
  const Floats rounded = hn::MulAdd(held, log2E, rounder);
  const Floats fraction = hn::MulAdd(held, log2E, rounder - rounded);
  constexpr int kMantissaBits = 23;
  const Ints whole = hn::ShiftLeft<kMantissaBits>(hn::BitCast(kInts, rounded));
  // A minimax fit to 2^fraction on [-0.5, 0.5].
  return hn::BitCast(kFloats, whole) * polynomial(fraction, 1.0F, 0.693147004F, 0.240222424F,
                                                  0.0555073358F, 0.00967151765F, 0.00132647424F);
}

/// Turns `count` scores, which fill whole vectors, into weights, and brings a query's greatest
/// score and total weight up to date. Gives how much of its earlier weights stays.
HWY_INLINE float weighScores(float* scores, int64_t count, float& greatest, float& total) {
  Floats peaks = splat(greatest);
  for (int64_t at = 0; at < count; at += kLaneCount) {
    peaks = hn::Max(load(scores + at), peaks);
  }
  const float peak = hn::ReduceMax(kFloats, peaks);
  const Floats shift = splat(peak == -std::numeric_limits<float>::infinity() ? 0 : peak);
  Floats totals = zeros();
  for (int64_t at = 0; at < count; at += kLaneCount) {
    const Floats weights = weightOfScore(load(scores + at) - shift);
    store(scores + at, weights);
    totals += weights;
  }
  const float fading = hn::GetLane(weightOfScore(splat(greatest) - shift));
  greatest = peak;
  total = (total * fading) + sumOfLanes(totals);
  return fading;
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
