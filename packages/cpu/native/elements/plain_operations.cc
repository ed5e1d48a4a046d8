// Where StableHLO leaves a result open, these give what XLA does. None traps or is undefined.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "elements/box.h"
#include "elements/plain.h"

namespace tensorport::cpu {
namespace {

using Complex = std::complex<double>;

template <typename T>
constexpr DType kDTypeOf = std::is_same_v<T, double>     ? DType::kFloat64
                           : std::is_same_v<T, int64_t>  ? DType::kInt64
                           : std::is_same_v<T, uint64_t> ? DType::kUint64
                                                         : DType::kComplex128;

template <typename T, typename Function>
constexpr OperationLoop on(Operation operation, Function) {
  const Loop loop = [](const void* a, const void* b, const void*, void* results, int64_t count) {
    for (int64_t at = 0; at < count; ++at) {
      if constexpr (std::is_invocable_v<Function, T>) {
        setElement(results, at, Function{}(elementAt<T>(a, at)));
      } else {
        setElement(results, at, Function{}(elementAt<T>(a, at), elementAt<T>(b, at)));
      }
    }
  };
  return {operation, kDTypeOf<T>, loop};
}

template <DType kDType>
constexpr OperationLoop selection() {
  const Loop loop = [](const void* marks, const void* a, const void* b, void* to, int64_t count) {
    for (int64_t at = 0; at < count; ++at) {
      const void* chosen = elementAt<uint8_t>(marks, at) != 0 ? a : b;
      setElement(to, at, elementAt<Bytes<widthOf(kDType)>>(chosen, at));
    }
  };
  return {Operation::kSelect, kDType, loop};
}

uint64_t negated(uint64_t x) { return 0 - x; }

uint64_t wrappedPower(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent > 0; exponent >>= 1U, base *= base) {
    if ((exponent & 1U) != 0) result *= base;
  }
  return result;
}

/// A negative exponent gives the quotient, rounded toward zero.
uint64_t signedPower(int64_t base, int64_t exponent) {
  return exponent < 0 && base != 1 && base != -1 ? 0 : wrappedPower(base, exponent);
}

uint64_t signedQuotient(int64_t a, int64_t b) {
  if (b == 0) return ~uint64_t{0};
  return b == -1 ? negated(a) : a / b;
}

int64_t signedRemainder(int64_t a, int64_t b) {
  if (b == 0) return a;
  return b == -1 ? 0 : a % b;
}

double logisticOf(double x) {
  const double decay = std::exp(-std::abs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

/// x Φ(x)
double geluOf(double x) {
  const double share = std::erfc(-x / std::numbers::sqrt2) / 2;
  return share == 0 ? 0 : x * share;
}

bool precedes(Complex a, Complex b) {
  return a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag());
}

Complex complexPower(Complex a, Complex b) { return b == 0.0 ? 1.0 : std::pow(a, b); }

using enum Operation;

constexpr std::array kRealLoops{
    on<double>(kNegate, [](double x) { return -x; }),
    on<double>(kAbs, [](double x) { return std::abs(x); }),
    on<double>(kSign, [](double x) { return std::abs(x) > 0 ? std::copysign(1.0, x) : x; }),
    on<double>(kSqrt, [](double x) { return std::sqrt(x); }),
    on<double>(kRsqrt, [](double x) { return 1 / std::sqrt(x); }),
    on<double>(kExponential, [](double x) { return std::exp(x); }),
    on<double>(kExpm1, [](double x) { return std::expm1(x); }),
    on<double>(kLog, [](double x) { return std::log(x); }),
    on<double>(kLog1p, [](double x) { return std::log1p(x); }),
    on<double>(kLogistic, [](double x) { return logisticOf(x); }),
    on<double>(kTanh, [](double x) { return std::tanh(x); }),
    on<double>(kErf, [](double x) { return std::erf(x); }),
    on<double>(kNormalTail, [](double x) { return 0 - geluOf(-x); }),
    on<double>(kGelu, [](double x) { return geluOf(x); }),
    on<double>(kSine, [](double x) { return std::sin(x); }),
    on<double>(kCosine, [](double x) { return std::cos(x); }),
    on<double>(kFloor, [](double x) { return std::floor(x); }),
    on<double>(kCeil, [](double x) { return std::ceil(x); }),
    on<double>(kRound, [](double x) { return std::nearbyint(x); }),
    on<double>(kAdd, [](double a, double b) { return a + b; }),
    on<double>(kSubtract, [](double a, double b) { return a - b; }),
    on<double>(kMultiply, [](double a, double b) { return a * b; }),
    on<double>(kDivide, [](double a, double b) { return a / b; }),
    on<double>(kRemainder, [](double a, double b) { return std::fmod(a, b); }),
    on<double>(kPower, [](double a, double b) { return std::pow(a, b); }),
    on<double>(kAtan2, [](double a, double b) { return std::atan2(a, b); }),
    on<double>(kMaximum, [](double a, double b) { return greaterOf(a, b); }),
    on<double>(kMinimum, [](double a, double b) { return lesserOf(a, b); }),
    on<double>(kEqual, [](double a, double b) { return a == b; }),
    on<double>(kNotEqual, [](double a, double b) { return a != b; }),
    on<double>(kLess, [](double a, double b) { return a < b; }),
    on<double>(kLessOrEqual, [](double a, double b) { return a <= b; }),
};

/// Those that ignore the sign are written unsigned, where overflow is defined.
constexpr std::array kIntegerLoops{
    on<uint64_t>(kNegate, [](uint64_t x) { return negated(x); }),
    on<uint64_t>(kAdd, [](uint64_t a, uint64_t b) { return a + b; }),
    on<uint64_t>(kSubtract, [](uint64_t a, uint64_t b) { return a - b; }),
    on<uint64_t>(kMultiply, [](uint64_t a, uint64_t b) { return a * b; }),
    on<uint64_t>(kShiftLeft, [](uint64_t a, uint64_t b) { return b < 64 ? a << b : 0; }),
    on<uint64_t>(kShiftRight, [](uint64_t a, uint64_t b) { return b < 64 ? a >> b : 0; }),
    on<uint64_t>(kAnd, [](uint64_t a, uint64_t b) { return a & b; }),
    on<uint64_t>(kOr, [](uint64_t a, uint64_t b) { return a | b; }),
    on<uint64_t>(kXor, [](uint64_t a, uint64_t b) { return a ^ b; }),
    on<uint64_t>(kEqual, [](uint64_t a, uint64_t b) { return a == b; }),
    on<uint64_t>(kNotEqual, [](uint64_t a, uint64_t b) { return a != b; }),

    on<uint64_t>(kAbs, [](uint64_t x) { return x; }),
    on<uint64_t>(kSign, [](uint64_t x) { return std::min<uint64_t>(x, 1); }),
    on<uint64_t>(kDivide, [](uint64_t a, uint64_t b) { return b == 0 ? ~b : a / b; }),
    on<uint64_t>(kRemainder, [](uint64_t a, uint64_t b) { return b == 0 ? a : a % b; }),
    on<uint64_t>(kPower, [](uint64_t a, uint64_t b) { return wrappedPower(a, b); }),
    on<uint64_t>(kMaximum, [](uint64_t a, uint64_t b) { return std::max(a, b); }),
    on<uint64_t>(kMinimum, [](uint64_t a, uint64_t b) { return std::min(a, b); }),
    on<uint64_t>(kLess, [](uint64_t a, uint64_t b) { return a < b; }),
    on<uint64_t>(kLessOrEqual, [](uint64_t a, uint64_t b) { return a <= b; }),

    on<int64_t>(kAbs, [](int64_t x) { return x < 0 ? negated(x) : x; }),
    on<int64_t>(kSign, [](int64_t x) { return std::clamp<int64_t>(x, -1, 1); }),
    on<int64_t>(kDivide, [](int64_t a, int64_t b) { return signedQuotient(a, b); }),
    on<int64_t>(kRemainder, [](int64_t a, int64_t b) { return signedRemainder(a, b); }),
    on<int64_t>(kPower, [](int64_t a, int64_t b) { return signedPower(a, b); }),
    on<int64_t>(kMaximum, [](int64_t a, int64_t b) { return std::max(a, b); }),
    on<int64_t>(kMinimum, [](int64_t a, int64_t b) { return std::min(a, b); }),
    on<int64_t>(kLess, [](int64_t a, int64_t b) { return a < b; }),
    on<int64_t>(kLessOrEqual, [](int64_t a, int64_t b) { return a <= b; }),
};

constexpr std::array kComplexLoops{
    on<Complex>(kNegate, [](Complex x) { return -x; }),
    on<Complex>(kAdd, [](Complex a, Complex b) { return a + b; }),
    on<Complex>(kSubtract, [](Complex a, Complex b) { return a - b; }),
    on<Complex>(kMultiply, [](Complex a, Complex b) { return a * b; }),
    on<Complex>(kDivide, [](Complex a, Complex b) { return a / b; }),
    on<Complex>(kPower, [](Complex a, Complex b) { return complexPower(a, b); }),
    on<Complex>(kMaximum, [](Complex a, Complex b) { return precedes(a, b) ? b : a; }),
    on<Complex>(kMinimum, [](Complex a, Complex b) { return precedes(b, a) ? b : a; }),
    on<Complex>(kEqual, [](Complex a, Complex b) { return a == b; }),
    on<Complex>(kNotEqual, [](Complex a, Complex b) { return a != b; }),
    on<Complex>(kLess, [](Complex a, Complex b) { return precedes(a, b); }),
    on<Complex>(kLessOrEqual, [](Complex a, Complex b) { return precedes(a, b) || a == b; }),
};

/// The vector routines select the other widths.
constexpr std::array kSelectionLoops{selection<DType::kUint16>(), selection<DType::kComplex128>()};

template <size_t... kCounts>
constexpr auto joined(const std::array<OperationLoop, kCounts>&... lists) {
  std::array<OperationLoop, (kCounts + ...)> all{};
  auto next = all.begin();
  ((next = std::copy(lists.begin(), lists.end(), next)), ...);
  return all;
}

constexpr auto kPlainLoops = joined(kRealLoops, kIntegerLoops, kComplexLoops, kSelectionLoops);

}  // namespace

std::span<const OperationLoop> plainOperationLoops() { return kPlainLoops; }

Loop plainLoop(Operation operation, DType dtype) {
  Loop found = nullptr;
  for (const OperationLoop& entry : kPlainLoops) {
    // An operation with no signed loop ignores the sign.
    const bool isTwin = dtype == DType::kInt64 && entry.dtype == DType::kUint64;
    if (entry.operation == operation && (entry.dtype == dtype || isTwin)) found = entry.loop;
  }
  return found;
}

}  // namespace tensorport::cpu
