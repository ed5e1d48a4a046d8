#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "dtype.h"

namespace tensorport::cpu {

/// A signed floating-point format of at most 16 bits, which agrees with core's minifloat.ts.
class Minifloat {
 public:
  /// Where it keeps what is not a number.
  enum class Specials : uint8_t {
    kTopExponent,
    /// One NaN for each sign, above the largest number.
    kTopCode,
    /// One NaN, in that place.
    kNegativeZero,
    /// Nowhere, so it saturates, and NaN becomes -0.
    kNone,
  };

  constexpr Minifloat(int exponentBits, int mantissaBits, Specials specials)
      : mantissaBits_(mantissaBits),
        bias_((1 << (exponentBits - 1)) - (specials == Specials::kNegativeZero ? 0 : 1)),
        unit_(1 << mantissaBits),
        sign_(unit_ << exponentBits),
        specials_(specials) {}

  /// The bits of the nearest number. A tie goes to the even one.
  [[nodiscard]] int encode(double value) const {
    if (std::isnan(value)) return nan();
    // Beyond every format, and within the range of the scale.
    const double magnitude = std::min(std::abs(value), 0x1p200);
    const auto field = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> kDoubleMantissaBits);
    const int exponent = std::max(field - kDoubleBias, 1 - bias_);
    const double rounded = (magnitude * powerOfTwo(mantissaBits_ - exponent) + 0x1p52) - 0x1p52;
    // A mantissa that rounds up to the next power of two carries into the exponent by itself.
    const int code = std::min((exponent + bias_ - 1) * unit_ + static_cast<int>(rounded),
                              largest() + (specials_ == Specials::kNone ? 0 : 1));
    if (code == 0 && specials_ == Specials::kNegativeZero) return 0;
    return std::signbit(value) ? code | sign_ : code;
  }

  [[nodiscard]] double decode(int bits) const {
    const int code = bits & (sign_ - 1);
    const double direction = (bits & sign_) != 0 ? -1 : 1;
    if (specials_ == Specials::kTopExponent && code == largest() + 1) {
      return direction * std::numeric_limits<double>::infinity();
    }
    if (code > largest() || (specials_ == Specials::kNegativeZero && bits == sign_)) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    const int exponent = code >> mantissaBits_;
    const int mantissa = (code & (unit_ - 1)) + (exponent > 0 ? unit_ : 0);
    return direction * mantissa * powerOfTwo(std::max(exponent, 1) - bias_ - mantissaBits_);
  }

  static double powerOfTwo(int exponent) {
    const int64_t field = exponent + kDoubleBias;
    return std::bit_cast<double>(field << kDoubleMantissaBits);
  }

 private:
  static constexpr int kDoubleMantissaBits = 52;
  static constexpr int kDoubleBias = 1023;

  [[nodiscard]] constexpr int largest() const {
    if (specials_ == Specials::kTopExponent) return sign_ - unit_ - 1;
    return specials_ == Specials::kTopCode ? sign_ - 2 : sign_ - 1;
  }

  [[nodiscard]] constexpr int nan() const {
    if (specials_ == Specials::kTopExponent) return sign_ - unit_ / 2;
    return specials_ == Specials::kTopCode ? sign_ - 1 : sign_;
  }

  int mantissaBits_;
  int bias_;
  int unit_;
  int sign_;
  Specials specials_;
};

/// `dtype` is a float of at most 16 bits, other than float8e8m0.
constexpr Minifloat formatOf(DType dtype) {
  using enum Minifloat::Specials;
  switch (dtype) {
    case DType::kFloat4e2m1:
      return {2, 1, kNone};
    case DType::kFloat8e4m3fn:
      return {4, 3, kTopCode};
    case DType::kFloat8e4m3fnuz:
      return {4, 3, kNegativeZero};
    case DType::kFloat8e5m2:
      return {5, 2, kTopExponent};
    case DType::kFloat8e5m2fnuz:
      return {5, 2, kNegativeZero};
    case DType::kFloat16:
      return {5, 10, kTopExponent};
    default:
      return {8, 7, kTopExponent};
  }
}

/// float8e8m0: powers of two alone, with no sign and no zero.
struct ExponentOnly {
  static constexpr int kBias = 127;
  static constexpr int kNan = 255;

  static int encode(double value) {
    if (!(value > 0) || std::isinf(value)) return kNan;
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::clamp(exponent - (fraction < 0.75 ? 1 : 0) + kBias, 0, kNan);
  }

  static double decode(int bits) {
    if (bits == kNan) return std::numeric_limits<double>::quiet_NaN();
    return Minifloat::powerOfTwo(bits - kBias);
  }
};

}  // namespace tensorport::cpu
