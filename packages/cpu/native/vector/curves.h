#pragma once

// The functions of float32 that elementwise steps and recurrent cells share.

#include "hwy/contrib/math/math-inl.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

/// e^x has overflowed here, and underflowed there.
inline constexpr float kPastOverflow = 89.0F;
inline constexpr float kPastUnderflow = -105.0F;

/// `y`, but `x` where that is NaN.
HWY_INLINE Floats keepingNan(Floats x, Floats y) { return hn::IfThenElse(x == x, y, x); }

HWY_INLINE Floats inExponentRange(Floats x) {
  return hn::Min(hn::Max(x, splat(kPastUnderflow)), splat(kPastOverflow));
}

HWY_INLINE Floats exponential(Floats x) {
  return keepingNan(x, hn::Exp(kFloats, inExponentRange(x)));
}

HWY_INLINE Floats logistic(Floats x) {
  const Floats one = splat(1.0F);
  const Floats small = exponential(hn::Neg(hn::Abs(x)));
  return hn::IfThenElse(x < zeros(), small, one) / (one + small);
}

HWY_INLINE Floats hyperbolicTangent(Floats x) {
  // From here on it rounds to 1.
  const Floats flat = splat(10.0F);
  return keepingNan(x, hn::CopySignToAbs(hn::Tanh(kFloats, hn::Min(hn::Abs(x), flat)), x));
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
