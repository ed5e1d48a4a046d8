#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "elements/minifloat.h"
#include "elements/plain.h"
#include "elements/routines.h"

namespace tensorport::cpu {
namespace {

/// What holds an element in memory, in the order of `DType`.
template <DType kDType>
using Stored = std::tuple_element_t<
    static_cast<size_t>(kDType),
    std::tuple<uint8_t, int8_t, int8_t, int8_t, int16_t, int32_t, int64_t, uint8_t, uint8_t,
               uint8_t, uint16_t, uint32_t, uint64_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t,
               uint8_t, uint16_t, uint16_t, float, double, std::complex<float>,
               std::complex<double>>>;

template <DType kDType>
constexpr bool kIsMinifloat = isFloat(kDType) && widthOf(kDType) < 4;

template <DType kDType>
constexpr auto codecOf() {
  if constexpr (kDType == DType::kFloat8e8m0) {
    return ExponentOnly{};
  } else {
    return formatOf(kDType);
  }
}

/// Keeps the low bits.
template <DType kDType>
Stored<kDType> wrapped(uint64_t bits) {
  constexpr int kSpare = 64 - infoOf(kDType).bits;
  using Wide = std::conditional_t<kindOf(kDType) == DTypeKind::kSigned, int64_t, uint64_t>;
  return static_cast<Stored<kDType>>(static_cast<Wide>(bits << kSpare) >> kSpare);
}

/// Rounds toward zero, stops at the ends of the range, and gives 0 for NaN.
template <DType kDType>
Stored<kDType> saturated(double value) {
  constexpr bool kIsSigned = kindOf(kDType) == DTypeKind::kSigned;
  constexpr uint64_t kGreatest = ~uint64_t{0} >> (64 - infoOf(kDType).bits + (kIsSigned ? 1 : 0));
  constexpr uint64_t kHalf = kGreatest / 2 + 1;
  constexpr double kLimit = 2 * static_cast<double>(kHalf);
  if (value >= kLimit) return wrapped<kDType>(kGreatest);
  if (value <= (kIsSigned ? -kLimit : 0)) return wrapped<kDType>(kIsSigned ? ~kGreatest : 0);
  return std::isnan(value) ? 0 : static_cast<Stored<kDType>>(value);
}

template <DType kFrom, DType kTo>
Stored<kTo> converted(Stored<kFrom> x) {
  if constexpr (kFrom == DType::kBool || kTo == DType::kBool) {
    return x != Stored<kFrom>{};
  } else if constexpr (kIsMinifloat<kFrom>) {
    return static_cast<Stored<kTo>>(codecOf<kFrom>().decode(x));
  } else if constexpr (kIsMinifloat<kTo>) {
    return static_cast<Stored<kTo>>(codecOf<kTo>().encode(x));
  } else if constexpr (isInteger(kTo) && isFloat(kFrom)) {
    return saturated<kTo>(x);
  } else if constexpr (isInteger(kTo)) {
    return wrapped<kTo>(static_cast<uint64_t>(x));
  } else if constexpr (kindOf(kFrom) == DTypeKind::kComplex && isFloat(kTo)) {
    return x.real();
  } else {
    return static_cast<Stored<kTo>>(x);
  }
}

template <DType kFrom, DType kTo>
void convertEach(const void* from, const void*, const void*, void* to, int64_t count) {
  for (int64_t at = 0; at < count; ++at) {
    setElement(to, at, converted<kFrom, kTo>(elementAt<Stored<kFrom>>(from, at)));
  }
}

constexpr bool hasPlainLoop(DType from, DType to) {
  using enum DType;
  if (from == to) return false;
  if (from == kFloat64) return true;
  if (from == kComplex128) return to == kComplex64 || to == kFloat64 || to == kBool;
  // Through float64, a float32 would be rounded twice.
  if (widestOf(from) == from)
    return !isFloat(to) ? kindOf(to) != DTypeKind::kComplex : widthOf(to) >= 4;
  return to == widestOf(from) || (to == kFloat32 && isFloat(from));
}

struct DTypePair {
  DType from;
  DType to;
};

struct PlainPairs {
  std::array<DTypePair, kDTypes.size() * kDTypes.size()> pairs{};
  size_t count = 0;
};

constexpr PlainPairs kPlainPairs = [] {
  PlainPairs found;
  for (size_t at = 0; at < found.pairs.size(); ++at) {
    const DTypePair pair{static_cast<DType>(at / kDTypes.size()),
                         static_cast<DType>(at % kDTypes.size())};
    if (hasPlainLoop(pair.from, pair.to)) found.pairs[found.count++] = pair;
  }
  return found;
}();

template <size_t kAt>
constexpr ConversionLoop conversionLoopAt() {
  constexpr DTypePair kPair = kPlainPairs.pairs[kAt];
  return {kPair.from, kPair.to, convertEach<kPair.from, kPair.to>};
}

}  // namespace

std::span<const ConversionLoop> plainConversionLoops() {
  static constexpr auto kLoops = []<size_t... kAt>(std::index_sequence<kAt...>) {
    return std::array{conversionLoopAt<kAt>()...};
  }(std::make_index_sequence<kPlainPairs.count>{});
  return kLoops;
}

}  // namespace tensorport::cpu
