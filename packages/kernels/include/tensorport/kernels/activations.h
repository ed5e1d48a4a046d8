#pragma once

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// A minimax fit to 2^x on [-0.5, 0.5].
HWY_INLINE Floats powerOfFraction(Floats x) {
  return polynomial(x, 1.0F, 0.693147004F, 0.240222424F, 0.0555073358F, 0.00967151765F,
                    0.00132647424F);
}

/// 2^x for x from -126 to 127, with a relative error of about 2e-7.
HWY_INLINE Floats powerOfTwo(Floats x) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // These give the same bits, and hold for any x.
  const Floats fraction = {_mm512_reduce_ps(x.raw, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)};
  return {_mm512_scalef_ps(powerOfFraction(fraction).raw, (x - fraction).raw)};
#else
  // Adding 1.5 * 2^23 rounds x to an integer, and leaves that integer in the lowest bits.
  const Floats rounder = splat(0x1.8p23F);
  constexpr int kMantissaBits = 23;
  const Floats rounded = x + rounder;
  const Floats power = powerOfFraction(x - (rounded - rounder));
  const Ints exponent = hn::ShiftLeft<kMantissaBits>(hn::BitCast(kInts, rounded));
  return hn::BitCast(kFloats, hn::BitCast(kInts, power) + exponent);
#endif
}

/// e^x for x up to 0, or NaN. It gives 0 where the result would be subnormal.
HWY_INLINE Floats decay(Floats x) {
  constexpr float kLog2E = 1.44269504F;
  const Floats exponent = x * splat(kLog2E);
  return hn::IfThenElse(exponent >= splat(-125.0F), powerOfTwo(exponent),
                        hn::IfThenZeroElse(exponent < zeros(), x));
}

/// `a < b ? a : b`, which is one instruction on x86.
HWY_INLINE Floats lesserOr(Floats a, Floats b) {
  return HWY_ARCH_X86 ? hn::Min(a, b) : hn::IfThenElse(a < b, a, b);
}

/// `a > b ? a : b`.
HWY_INLINE Floats greaterOr(Floats a, Floats b) {
  return HWY_ARCH_X86 ? hn::Max(a, b) : hn::IfThenElse(a > b, a, b);
}

/// NaN fails both comparisons, and so passes through.
HWY_INLINE Floats clamped(Floats x, Floats low, Floats high) {
  return greaterOr(low, lesserOr(high, x));
}

/// Where neither is less, it has the bits of both, and so is NaN or -0 if either is.
HWY_INLINE Floats least(Floats a, Floats b) { return hn::Or(lesserOr(a, b), lesserOr(b, a)); }

HWY_INLINE Floats greatest(Floats a, Floats b) { return hn::Neg(least(hn::Neg(a), hn::Neg(b))); }

/// `x * logistic(gate * slope)`, whose second factor is 0 where it would be subnormal. It is any
/// number for a gate that is NaN, unless x is NaN too.
HWY_INLINE Floats gated(Floats x, Floats gate, float slope = 1) {
  constexpr float kLog2E = 1.44269504F;
  Floats exponent = greaterOr(splat(-125.0F), gate * splat(-kLog2E * slope));
  if constexpr (!HWY_ARCH_X86 || HWY_TARGET > HWY_AVX3) {
    // 2^128 comes out as infinity.
    exponent = lesserOr(splat(128.0F), exponent);
  }
  return x / (splat(1.0F) + powerOfTwo(exponent));
}

/// x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2
HWY_INLINE Floats tanhGelu(Floats x) {
  constexpr float kRootOfEightOverPi = 1.59576912F;
  return gated(x, x * polynomial(x * x, 1.0F, 0.044715F), kRootOfEightOverPi);
}

/// max(x, 0). NaN fails the comparison, and so passes through.
HWY_INLINE Floats relu(Floats x) { return hn::IfThenZeroElse(x < zeros(), x); }

/// x Φ(x), where Φ is the normal distribution function, to within 2e-7 of max(1, |x|).
/// It is computed as relu(x) - |x| Φ(-|x|), in which nothing cancels for negative x.
HWY_INLINE Floats gelu(Floats x) {
  // From here on the second term is below 1e-8. Dropping it also keeps infinities out of it.
  constexpr float kTailEnd = 6.0F;
  const Floats distance = hn::Abs(x);
  // A minimax fit to log2 Φ(-distance) on [0, kTailEnd], weighted by its effect on the result.
  const Floats logTail =
      polynomial(distance, -1.0F, -1.15111166F, -0.459136261F, -0.0527529373F, 0.00747754825F,
                 -0.000479466549F, -3.61837428e-05F, 6.46732562e-06F);
  return relu(x) - hn::IfThenElseZero(distance < splat(kTailEnd), distance * powerOfTwo(logTail));
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
