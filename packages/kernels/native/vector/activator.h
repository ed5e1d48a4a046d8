#pragma once

#include <limits>

#include "tensorport/kernels/activations.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// Applies an activation. All but GELU only clamp, which needs no branch.
class Activator {
 public:
  HWY_INLINE explicit Activator(Activation activation)
      : low_(splat(activation == Activation::kNone ? -kNoLimit : 0)),
        high_(splat(activation == Activation::kRelu6 ? 6 : kNoLimit)),
        isGelu_(activation == Activation::kGelu) {}

  [[nodiscard]] HWY_INLINE bool onlyClamps() const { return !isGelu_; }

  [[nodiscard]] HWY_INLINE Floats clamp(Floats x) const { return clamped(x, low_, high_); }

  HWY_INLINE Floats operator()(Floats x) const { return isGelu_ ? gelu(x) : clamp(x); }

 private:
  static constexpr float kNoLimit = std::numeric_limits<float>::infinity();

  Floats low_;
  Floats high_;
  bool isGelu_;
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
