#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/simd.h"
#include "winograd_scheme.h"

// The transforms along one axis. Each has a `kScheme`, the `kInputs` that a tile reads, three
// functions on arrays of vectors, and `share`: how much of a tap is in a point's weight.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// An axis that the window does not move along.
struct Untransformed {
  static constexpr AxisScheme kScheme = {1, 1, 1, 1};
  static constexpr int64_t kInputs = 1;

  static constexpr float share(int64_t /*point*/, int64_t /*tap*/) { return 1; }
  static HWY_INLINE void inputs(const Floats* x, Floats* points) { *points = *x; }
  static HWY_INLINE void outputs(const Floats* points, Floats* y) { *y = *points; }
};

/// Evaluates at 0, at pairs ±p, and at infinity. Those of a pair share their even and odd terms.
template <int64_t kOutputs, int64_t kTaps>
class ToomCook {
 public:
  static constexpr int64_t kInputs = kOutputs + kTaps - 1;
  static constexpr AxisScheme kScheme = {kOutputs, kTaps, 1, kInputs};

  static constexpr float share(int64_t point, int64_t tap) {
    if (point == 0 || point == kLast) {
      return tap == (point == 0 ? 0 : kTaps - 1) ? 1 : 0;
    }
    const double root = rootOf((point - 1) / 2);
    return static_cast<float>(power(point % 2 == 1 ? root : -root, tap));
  }

  static HWY_INLINE void inputs(const Floats* x, Floats* points) {
    constexpr Terms kAll = vanishing(kPairs);
    points[0] = monic<kPairs>(kAll, x);
    points[kLast] = monic<kPairs>(kAll, x + 1);
    forEachPair([&]<int64_t kPair>() {
      constexpr Terms kOthers = vanishing(kPair);
      spread<kPair>(monic<kPairs - 1>(kOthers, x + 2), monic<kPairs - 1>(kOthers, x + 1), points);
    });
  }

  static HWY_INLINE void weights(const Floats* taps, Floats* points) {
    points[0] = taps[0];
    points[kLast] = taps[kTaps - 1];
    forEachPair([&]<int64_t kPair>() {
      Floats halves[2] = {taps[0], taps[1]};
      TENSORPORT_UNROLL(8)
      for (int64_t tap = 2; tap < kTaps; ++tap) {
        const auto factor = static_cast<float>(power(rootOf(kPair), tap / 2 * 2));
        halves[tap % 2] = hn::MulAdd(splat(factor), taps[tap], halves[tap % 2]);
      }
      spread<kPair>(halves[0], halves[1], points);
    });
  }

  /// The divisions of Lagrange's formula are done here, so that the others' factors are exact.
  static HWY_INLINE void outputs(const Floats* points, Floats* y) {
    constexpr auto kAtZero = static_cast<float>(1 / vanishing(kPairs)[0]);
    y[0] = points[0] * splat(kAtZero);
    y[kOutputs - 1] = points[kLast];
    forEachPair([&]<int64_t kPair>() {
      constexpr std::array<float, kOutputs> kFactors = factorsOf(kPair);
      const Floats halves[2] = {points[(2 * kPair) + 1] + points[(2 * kPair) + 2],
                                points[(2 * kPair) + 1] - points[(2 * kPair) + 2]};
      TENSORPORT_UNROLL(8)
      for (int64_t at = 0; at < kOutputs; ++at) {
        const bool begins = kPair == 0 && at > 0 && at < kOutputs - 1;
        y[at] = begins ? splat(kFactors[at]) * halves[at % 2]
                       : hn::MulAdd(splat(kFactors[at]), halves[at % 2], y[at]);
      }
    });
  }

 private:
  static constexpr int64_t kLast = kInputs - 1;
  static constexpr int64_t kPairs = (kInputs - 2) / 2;
  static_assert(kInputs % 2 == 0 && kPairs >= 1 && kPairs <= 3);

  /// A polynomial in the square, from the constant up.
  using Terms = std::array<double, kPairs + 1>;

  /// Those near 1 and near each other's reciprocals lose the fewest digits.
  static constexpr double rootOf(int64_t pair) {
    return kPairs == 2 ? std::array{0.625, 1.5}[pair] : std::array{1.0, 0.5, 2.0}[pair];
  }

  static constexpr double power(double base, int64_t exponent) {
    double result = 1;
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < exponent; ++at) {
      result *= base;
    }
    return result;
  }

  /// What is 0 at every pair but `except`.
  static constexpr Terms vanishing(int64_t except) {
    Terms terms = {1};
    for (int64_t pair = 0; pair < kPairs; ++pair) {
      for (int64_t at = kPairs; pair != except && at >= 0; --at) {
        terms[at] = (at > 0 ? terms[at - 1] : 0) - (power(rootOf(pair), 2) * terms[at]);
      }
    }
    return terms;
  }

  static constexpr std::array<float, kOutputs> factorsOf(int64_t pair) {
    double divisor = 0;
    for (int64_t at = 0; at < kPairs; ++at) {
      divisor += 2 * vanishing(pair)[at] * power(rootOf(pair), (2 * at) + 2);
    }
    std::array<float, kOutputs> factors = {};
    for (int64_t at = 0; at < kOutputs; ++at) {
      factors[at] = static_cast<float>(power(rootOf(pair), at) / divisor);
    }
    return factors;
  }

  template <int64_t kPair = 0, typename Visit>
  static HWY_INLINE void forEachPair(const Visit& visit) {
    if constexpr (kPair < kPairs) {
      visit.template operator()<kPair>();
      forEachPair<kPair + 1>(visit);
    }
  }

  /// Every other element of x times the terms, of which the last is 1.
  template <int64_t kDegree>
  static HWY_INLINE Floats monic(const Terms& terms, const Floats* x) {
    Floats sum = x[2 * kDegree];
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < kDegree; ++at) {
      sum = hn::MulAdd(splat(static_cast<float>(terms[at])), x[2 * at], sum);
    }
    return sum;
  }

  template <int64_t kPair>
  static HWY_INLINE void spread(Floats even, Floats odd, Floats* points) {
    constexpr auto kRoot = static_cast<float>(rootOf(kPair));
    points[(2 * kPair) + 1] = kRoot == 1 ? even + odd : hn::MulAdd(splat(kRoot), odd, even);
    points[(2 * kPair) + 2] = kRoot == 1 ? even - odd : hn::NegMulAdd(splat(kRoot), odd, even);
  }
};

/// Three taps with a stride of 2. The outer two see the even inputs as a stride of 1, and the
/// middle one multiplies the odd inputs as they are.
template <int64_t kOutputs>
class Strided {
  using Even = ToomCook<kOutputs, 2>;
  static constexpr int64_t kEvenCount = Even::kInputs;

 public:
  static constexpr int64_t kInputs = kEvenCount + kOutputs;
  static constexpr AxisScheme kScheme = {kOutputs, 3, 2, kInputs};

  static constexpr float share(int64_t point, int64_t tap) {
    if (point >= kEvenCount || tap == 1) {
      return point >= kEvenCount && tap == 1 ? 1 : 0;
    }
    return Even::share(point, tap / 2);
  }

  static HWY_INLINE void inputs(const Floats* x, Floats* points) {
    Floats even[kEvenCount];
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < kInputs; ++at) {
      (at % 2 == 0 ? even[at / 2] : points[kEvenCount + (at / 2)]) = x[at];
    }
    Even::inputs(&even[0], points);
  }

  static HWY_INLINE void weights(const Floats* taps, Floats* points) {
    const Floats outer[2] = {taps[0], taps[2]};
    Even::weights(&outer[0], points);
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kOutputs; ++at) {
      points[kEvenCount + at] = taps[1];
    }
  }

  static HWY_INLINE void outputs(const Floats* points, Floats* y) {
    Even::outputs(points, y);
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kOutputs; ++at) {
      y[at] += points[kEvenCount + at];
    }
  }
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
