// Functions of float32 that are within a few units in the last place over its whole range.
// Highway's own serve a middle range, so these add the ends, the zeros and NaN.

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "hwy/contrib/math/math-inl.h"
#include "tensorport/kernels/activations.h"
#include "vector/curves.h"
#include "vector/groups.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats exponentialLessOne(Floats x) {
  return keepingNan(x, hn::CopySign(hn::Expm1(kFloats, inExponentRange(x)), x));
}

/// `y` where `x` is finite and above `pole`, and elsewhere what a logarithm has.
HWY_INLINE Floats withLogarithmEnds(Floats x, float pole, Floats y) {
  const Floats low = hn::IfThenElse(x == splat(pole), splat(-kFloatInfinity), hn::NaN(kFloats));
  return hn::IfThenElse(x > splat(pole), hn::IfThenElse(x < splat(kFloatInfinity), y, x), low);
}

HWY_INLINE Floats logarithm(Floats x) { return withLogarithmEnds(x, 0.0F, hn::Log(kFloats, x)); }

HWY_INLINE Floats logarithmOfOneMore(Floats x) {
  return withLogarithmEnds(x, -1.0F, hn::Log1p(kFloats, x));
}

/// Φ(-d) exp(d²/2), for d from 0 to 15.
HWY_INLINE Floats scaledTail(Floats d) {
  const Floats inverse = splat(1.0F) / (d + splat(3.0F));
  // A fit in this variable has terms that shrink, so little cancels.
  const Floats u = (d - splat(3.0F)) * inverse;
  return inverse * polynomial(u, 0.729083657F, -0.509332180F, 0.230018273F, -0.0472577922F,
                              -0.0104676932F, 0.00693426002F, 0.00103301113F, -0.000935871736F,
                              -0.000219139896F, 0.0000397312979F);
}

/// factor exp(-scale d²), where `scale` is a power of two and d is at most 15. The exponential
/// would magnify the rounding of the square, so that is taken in an exact part and a small one.
HWY_INLINE Floats timesBell(Floats factor, Floats d, float scale) {
  const Floats high = hn::And(d, hn::BitCast(kFloats, hn::Set(kInts, -0x1000)));
  const Floats rest = (d - high) * (d + high) * splat(-scale);
  const Floats most = high * high * splat(-scale);
  // Adding this rounds to an integer, and leaves in the lowest bits the exponent of a float that is
  // 2^64 times too large, and so never subnormal.
  const Floats rounder = splat(0x1.8p23F + 127 + 64);
  const Floats rounded = hn::MulAdd(most + rest, splat(std::numbers::log2e_v<float>), rounder);
  const Floats halvings = rounder - rounded;
  // The first part of ln 2 has 15 bits, so its product is exact.
  const Floats r = hn::MulAdd(halvings, splat(0x1.62e4p-1F), most) +
                   hn::MulAdd(halvings, splat(0x1.7f7d1cp-20F), rest);
  const Floats slope =
      polynomial(r, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
  const Floats power = hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kInts, rounded)));
  return hn::MulAdd(factor * r, slope, factor) * power * splat(0x1p-64F);
}

/// d Φ(-d)
HWY_INLINE Floats normalTail(Floats distance) {
  // Beyond this it is less than any float32.
  const Floats d = hn::Min(distance, splat(15.0F));
  return keepingNan(distance, timesBell(d * scaledTail(d), d, 0.5F));
}

/// Unlike the `gelu` that ends a product, it keeps its digits far below zero.
HWY_INLINE Floats fineGelu(Floats x) { return relu(x) - normalTail(hn::Abs(x)); }

HWY_INLINE Floats errorFunction(Floats x) {
  constexpr float kSlope = 2 * std::numbers::inv_sqrtpi_v<float>;
  const Floats series =
      x * polynomial(x * x, kSlope, -kSlope / 3, kSlope / 10, -kSlope / 42, kSlope / 216,
                     -kSlope / 1320, kSlope / 9360, -kSlope / 75600, kSlope / 685440);
  // From here on it rounds to 1.
  const Floats d = hn::Min(hn::Abs(x), splat(4.0F));
  const Floats tail = timesBell(scaledTail(d * splat(std::numbers::sqrt2_v<float>)), d, 1.0F);
  const Floats far = hn::CopySignToAbs(hn::NegMulAdd(splat(2.0F), tail, splat(1.0F)), x);
  return hn::IfThenElse(hn::Abs(x) >= splat(0.75F), far, series);
}

/// Replaces the lanes whose angle reaches `limit`, one at a time.
HWY_NOINLINE Floats withFarAngles(Floats x, Floats y, float limit, bool isSine) {
  std::array<float, kLaneCount> angles;
  std::array<float, kLaneCount> results;
  store(angles.data(), x);
  store(results.data(), y);
  for (size_t lane = 0; lane < angles.size(); ++lane) {
    const double angle = angles[lane];
    if (std::abs(angle) < limit) continue;
    results[lane] = static_cast<float>(isSine ? std::sin(angle) : std::cos(angle));
  }
  return load(results.data());
}

/// Half of the lanes of `x - turns π`. In float32 the digits near a multiple of π would be lost.
HWY_INLINE auto lessHalfTurns(auto x, auto turns) {
  constexpr hn::ScalableTag<double> kDoubles;
  // The first part has 33 bits, so its product is exact.
  const auto count = hn::PromoteTo(kDoubles, turns);
  auto rest = hn::NegMulAdd(count, hn::Set(kDoubles, 0x1.921fb544p1), hn::PromoteTo(kDoubles, x));
  rest = hn::NegMulAdd(count, hn::Set(kDoubles, 0x1.0b4611a626331p-33), rest);
  return hn::DemoteTo(hn::DFromV<decltype(x)>(), rest);
}

template <bool kIsSine>
HWY_INLINE Floats wave(Floats x) {
  constexpr float kLimit = 0x1p17F;
  constexpr hn::Half<hn::ScalableTag<float>> kHalf;
  // Adding this rounds to an integer, and leaves that integer in the lowest bits.
  const Floats rounder = splat(0x1.8p23F);
  const Floats shift = splat(kIsSine ? 0.0F : 0.5F);
  const Floats whole = hn::MulAdd(x, splat(std::numbers::inv_pi_v<float>), shift) + rounder;
  const Floats turns = whole - rounder - shift;
  const Floats r =
      hn::Combine(kFloats, lessHalfTurns(hn::UpperHalf(kHalf, x), hn::UpperHalf(kHalf, turns)),
                  lessHalfTurns(hn::LowerHalf(kHalf, x), hn::LowerHalf(kHalf, turns)));
  const Floats square = r * r;
  const Floats bend = square * polynomial(square, -1.0F / 6, 1.0F / 120, -1.0F / 5040,
                                          1.0F / 362880, -1.0F / 39916800.0F, 1.0F / 6227020800.0F);
  const Floats sine = hn::CopySign(hn::Min(hn::Abs(hn::MulAdd(r, bend, r)), splat(1.0F)), r);
  const Floats y =
      hn::Xor(sine, hn::BitCast(kFloats, hn::ShiftLeft<31>(hn::BitCast(kInts, whole))));
  const bool isNear = hn::AllTrue(kFloats, hn::Abs(x) < splat(kLimit));
  return HWY_LIKELY(isNear) ? y : withFarAngles(x, y, kLimit, kIsSine);
}

/// Half of the lanes of |x|^y, for any but NaN. The exponential magnifies the error of the
/// logarithm, so both are taken in float64.
HWY_INLINE auto magnitudeToThe(auto x, auto y) {
  constexpr hn::ScalableTag<double> kDoubles;
  // It stands in for infinity, and gives 0 when it meets 0.
  const auto vast = hn::Set(kDoubles, 1e100);
  const auto base = hn::PromoteTo(kDoubles, hn::Abs(x));
  const auto exponent = hn::Clamp(hn::PromoteTo(kDoubles, y), hn::Neg(vast), vast);
  const auto high = hn::IfThenElse(base < vast, hn::Log(kDoubles, base), vast);
  const auto log = hn::IfThenElse(base == hn::Zero(kDoubles), hn::Neg(vast), high);
  const auto product = hn::Clamp(exponent * log, hn::Set(kDoubles, double{kPastUnderflow}),
                                 hn::Set(kDoubles, double{kPastOverflow}));
  return hn::DemoteTo(hn::DFromV<decltype(x)>(), hn::Exp(kDoubles, product));
}

HWY_INLINE Floats power(Floats x, Floats y) {
  constexpr hn::Half<hn::ScalableTag<float>> kHalf;
  const Floats magnitude =
      hn::Combine(kFloats, magnitudeToThe(hn::UpperHalf(kHalf, x), hn::UpperHalf(kHalf, y)),
                  magnitudeToThe(hn::LowerHalf(kHalf, x), hn::LowerHalf(kHalf, y)));
  const Floats half = y * splat(0.5F);
  const auto isWhole = hn::Floor(y) == y;
  const auto isOdd = hn::AndNot(hn::Floor(half) == half, isWhole);
  const auto isNegative = hn::And(x<zeros(), x> splat(-kFloatInfinity));
  const Floats real = hn::IfThenElse(isOdd, hn::CopySignToAbs(magnitude, x), magnitude);
  const Floats result = hn::IfThenElse(hn::AndNot(isWhole, isNegative), hn::NaN(kFloats), real);
  const auto isOne = hn::Or(x == splat(1.0F), y == zeros());
  return hn::IfThenElse(isOne, splat(1.0F), keepingNan(x, keepingNan(y, result)));
}

HWY_INLINE Floats angleOf(Floats y, Floats x) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const Floats rise = hn::Abs(y);
  const Floats run = hn::Abs(x);
  const Floats shorter = hn::Min(rise, run);
  // Two zeros lie along the axis, and two infinities on the diagonal.
  const Floats slope = hn::IfThenElse(rise == run, splat(1.0F), shorter / hn::Max(rise, run));
  const Floats least = hn::IfThenZeroElse(shorter == zeros(), hn::Atan(kFloats, slope));
  const Floats acute = hn::IfThenElse(rise > run, splat(kPi / 2) - least, least);
  const auto isLeft = hn::CopySignToAbs(splat(1.0F), x) < zeros();
  const Floats angle = hn::CopySignToAbs(hn::IfThenElse(isLeft, splat(kPi) - acute, acute), y);
  return keepingNan(x, keepingNan(y, angle));
}

}  // namespace

std::span<const OperationLoop> mathLoops() {
  using enum Operation;
  constexpr DType kFloat32 = DType::kFloat32;
  static constexpr auto kLoops = std::to_array<OperationLoop>({
      {kExponential, kFloat32, unaryLoop<float, exponential>},
      {kExpm1, kFloat32, unaryLoop<float, exponentialLessOne>},
      {kLog, kFloat32, unaryLoop<float, logarithm>},
      {kLog1p, kFloat32, unaryLoop<float, logarithmOfOneMore>},
      {kLogistic, kFloat32, unaryLoop<float, logistic>},
      {kTanh, kFloat32, unaryLoop<float, hyperbolicTangent>},
      {kErf, kFloat32, unaryLoop<float, errorFunction>},
      {kNormalTail, kFloat32, unaryLoop<float, normalTail>},
      {kGelu, kFloat32, unaryLoop<float, fineGelu>},
      {kSine, kFloat32, unaryLoop<float, wave<true>>},
      {kCosine, kFloat32, unaryLoop<float, wave<false>>},
      {kPower, kFloat32, binaryLoop<float, power>},
      {kAtan2, kFloat32, binaryLoop<float, angleOf>},
  });
  return kLoops;
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
