#include <array>

#include "vector/groups.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

/// A vector has as many lanes as the wider type fills.
template <typename From, typename To>
using Wider = GroupTag<hwy::If<(sizeof(From) > sizeof(To)), From, To>>;

template <typename From, typename To, typename Way>
void conversionLoop(const void* from, const void*, const void*, void* to, int64_t count) {
  constexpr hn::Rebind<From, Wider<From, To>> kFrom;
  constexpr hn::Rebind<To, Wider<From, To>> kTo;
  for (int64_t at = 0; at < count; at += hn::MaxLanes(kTo)) {
    storeAt(kTo, to, at, Way::convert(kTo, loadAt(kFrom, from, at)));
  }
}

struct Promoting {
  static HWY_INLINE auto convert(auto tag, auto x) { return hn::PromoteTo(tag, x); }
};

struct FromBool {
  template <typename V>
  static HWY_INLINE auto convert(auto tag, V x) {
    return hn::PromoteTo(tag, hn::Min(x, hn::Set(hn::DFromV<V>(), 1)));
  }
};

struct Demoting {
  static HWY_INLINE auto convert(auto tag, auto x) { return hn::DemoteTo(tag, x); }
};

struct Wrapping {
  static HWY_INLINE auto convert(auto tag, auto x) { return hn::TruncateTo(tag, x); }
};

struct FromInteger {
  static HWY_INLINE Floats convert(auto, Ints x) { return hn::ConvertTo(kFloats, x); }
};

struct Saturating {
  static HWY_INLINE auto convert(auto tag, Floats x) {
    const Ints whole = hn::ConvertTo(kInts, hn::IfThenElseZero(x == x, x));
    if constexpr (sizeof(hn::TFromD<decltype(tag)>) == sizeof(int32_t)) {
      return whole;
    } else {
      return hn::DemoteTo(tag, whole);
    }
  }
};

struct FromBfloat16 {
  static HWY_INLINE auto convert(auto tag, auto x) {
    return hn::ShiftLeft<16>(hn::PromoteTo(tag, x));
  }
};

struct ToBfloat16 {
  template <typename V>
  static HWY_INLINE auto convert(auto tag, V bits) {
    constexpr hn::DFromV<V> kBits;
    const V odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(kBits, 1));
    const V nearest = hn::ShiftRight<16>(bits + hn::Set(kBits, 0x7FFF) + odd);
    const auto isNan = hn::RebindMask(kBits, hn::IsNaN(hn::BitCast(kFloats, bits)));
    return hn::TruncateTo(tag, hn::IfThenElse(isNan, hn::Set(kBits, 0x7FC0), nearest));
  }
};

}  // namespace

std::span<const ConversionLoop> conversionLoops() {
  using enum DType;
  static constexpr auto kLoops = std::to_array<ConversionLoop>({
      {kBool, kInt32, conversionLoop<uint8_t, uint32_t, FromBool>},
      {kUint8, kInt32, conversionLoop<uint8_t, uint32_t, Promoting>},
      {kUint4, kInt32, conversionLoop<uint8_t, uint32_t, Promoting>},
      {kUint16, kInt32, conversionLoop<uint16_t, uint32_t, Promoting>},
      {kInt8, kInt32, conversionLoop<int8_t, int32_t, Promoting>},
      {kInt4, kInt32, conversionLoop<int8_t, int32_t, Promoting>},
      {kInt16, kInt32, conversionLoop<int16_t, int32_t, Promoting>},
      {kInt32, kInt64, conversionLoop<int32_t, int64_t, Promoting>},
      {kInt32, kUint8, conversionLoop<uint32_t, uint8_t, Wrapping>},
      {kInt32, kInt8, conversionLoop<uint32_t, uint8_t, Wrapping>},
      {kInt32, kUint16, conversionLoop<uint32_t, uint16_t, Wrapping>},
      {kInt32, kInt16, conversionLoop<uint32_t, uint16_t, Wrapping>},
      {kInt64, kInt32, conversionLoop<uint64_t, uint32_t, Wrapping>},
      {kInt32, kFloat32, conversionLoop<int32_t, float, FromInteger>},
      {kFloat32, kInt32, conversionLoop<float, int32_t, Saturating>},
      {kFloat32, kInt8, conversionLoop<float, int8_t, Saturating>},
      {kFloat32, kUint8, conversionLoop<float, uint8_t, Saturating>},
      {kFloat32, kFloat64, conversionLoop<float, double, Promoting>},
      {kFloat64, kFloat32, conversionLoop<double, float, Demoting>},
      {kBfloat16, kFloat32, conversionLoop<uint16_t, uint32_t, FromBfloat16>},
      {kFloat32, kBfloat16, conversionLoop<uint32_t, uint16_t, ToBfloat16>},
  // Without the instructions, Highway's own do not keep infinities and NaN.
#if HWY_TARGET <= HWY_AVX2 || HWY_ARCH_ARM_A64
      {kFloat16, kFloat32, conversionLoop<hwy::float16_t, float, Promoting>},
      {kFloat32, kFloat16, conversionLoop<float, hwy::float16_t, Demoting>},
#endif
  });
  return kLoops;
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
