// The vector loops whose results are exact, or rounded once.

#include <array>
#include <type_traits>

#include "vector/groups.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

/// NaN spreads, and -0 is less than 0.
template <bool kIsGreater, typename V>
HWY_INLINE V extremeOf(V a, V b) {
  const V plain = kIsGreater ? hn::Max(a, b) : hn::Min(a, b);
  if constexpr (hwy::IsFloat<hn::TFromV<V>>() && HWY_ARCH_X86) {
    // The instruction gives its second operand for a tie or a NaN. Of the two orders, one has it.
    const V other = kIsGreater ? hn::Max(b, a) : hn::Min(b, a);
    const V either = hn::Or(plain, other);
    return kIsGreater ? hn::IfThenElse(hn::IsNaN(either), either, hn::And(plain, other)) : either;
  } else if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    const V tied = kIsGreater ? hn::And(a, b) : hn::Or(a, b);
    const V ordered = hn::IfThenElse(a == b, tied, plain);
    return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), a + b, ordered);
  } else {
    return plain;
  }
}

/// A shift by the width or more leaves nothing.
template <bool kIsLeft, typename V>
HWY_INLINE V shifted(V x, V amount) {
  const V last = hn::Set(hn::DFromV<V>(), 8 * sizeof(hn::TFromV<V>) - 1);
  const V bounded = hn::And(amount, last);
  return hn::IfThenElseZero(bounded == amount, kIsLeft ? hn::Shl(x, bounded) : hn::Shr(x, bounded));
}

template <Operation kOperation, typename T>
HWY_INLINE Lanes<T> combined(Lanes<T> a, Lanes<T> b) {
  using enum Operation;
  if constexpr (kOperation == kAdd) return hn::Add(a, b);
  if constexpr (kOperation == kSubtract) return hn::Sub(a, b);
  if constexpr (kOperation == kMultiply) return hn::Mul(a, b);
  if constexpr (kOperation == kDivide) return hn::Div(a, b);
  if constexpr (kOperation == kMaximum) return extremeOf<true>(a, b);
  if constexpr (kOperation == kMinimum) return extremeOf<false>(a, b);
  if constexpr (kOperation == kShiftLeft) return shifted<true>(a, b);
  if constexpr (kOperation == kShiftRight) return shifted<false>(a, b);
  if constexpr (kOperation == kAnd) return hn::And(a, b);
  if constexpr (kOperation == kOr) return hn::Or(a, b);
  if constexpr (kOperation == kXor) return hn::Xor(a, b);
}

/// A caller may give a bool above 1.
template <Operation kOperation>
HWY_INLINE Lanes<uint8_t> logical(Lanes<uint8_t> a, Lanes<uint8_t> b) {
  const Lanes<uint8_t> one = hn::Set(GroupTag<uint8_t>(), 1);
  return combined<kOperation, uint8_t>(hn::Min(a, one), hn::Min(b, one));
}

template <Operation kOperation, typename T>
HWY_INLINE auto compared(Lanes<T> a, Lanes<T> b) {
  using enum Operation;
  if constexpr (kOperation == kEqual) return hn::Eq(a, b);
  // Some instruction sets' own is false for NaN.
  if constexpr (kOperation == kNotEqual) return hn::Not(hn::Eq(a, b));
  if constexpr (kOperation == kLess) return hn::Lt(a, b);
  if constexpr (kOperation == kLessOrEqual) return hn::Le(a, b);
}

template <Operation kOperation, typename T>
void comparisonLoop(const void* a, const void* b, const void*, void* marks, int64_t count) {
  constexpr GroupTag<T> kTag;
  constexpr hn::RebindToUnsigned<GroupTag<T>> kBits;
  constexpr hn::Rebind<uint8_t, GroupTag<T>> kMarks;
  for (int64_t at = 0; at < count; at += hn::MaxLanes(kTag)) {
    const auto holds = compared<kOperation, T>(loadAt(kTag, a, at), loadAt(kTag, b, at));
    const auto ones = hn::IfThenElseZero(hn::RebindMask(kBits, holds), hn::Set(kBits, 1));
    storeAt(kMarks, marks, at, hn::TruncateTo(kMarks, ones));
  }
}

template <typename T>
void selectionLoop(const void* marks, const void* a, const void* b, void* results, int64_t count) {
  constexpr GroupTag<T> kTag;
  for (int64_t at = 0; at < count; at += hn::MaxLanes(kTag)) {
    const auto bytes = loadAt(hn::Rebind<uint8_t, GroupTag<T>>(), marks, at);
    Lanes<T> wide;
    if constexpr (sizeof(T) == 1) {
      wide = bytes;
    } else {
      wide = hn::PromoteTo(kTag, bytes);
    }
    storeAt(kTag, results, at,
            hn::IfThenElse(wide == hn::Zero(kTag), loadAt(kTag, b, at), loadAt(kTag, a, at)));
  }
}

/// Four totals hide the latency of an operation. The last vector overlaps the one before it.
template <typename T, Lanes<T> (*kCombine)(Lanes<T>, Lanes<T>)>
void foldLoop(const void* x, const void*, const void*, void* result, int64_t count) {
  constexpr GroupTag<T> kTag;
  constexpr int64_t kStep = hn::MaxLanes(kTag);
  Lanes<T> total = loadAt(kTag, x, 0);
  int64_t at = kStep;
  if (count >= 4 * kStep) {
    Lanes<T> others[] = {loadAt(kTag, x, kStep), loadAt(kTag, x, 2 * kStep),
                         loadAt(kTag, x, 3 * kStep)};
    for (at = 4 * kStep; at + 4 * kStep <= count; at += 4 * kStep) {
      total = kCombine(total, loadAt(kTag, x, at));
      others[0] = kCombine(others[0], loadAt(kTag, x, at + kStep));
      others[1] = kCombine(others[1], loadAt(kTag, x, at + 2 * kStep));
      others[2] = kCombine(others[2], loadAt(kTag, x, at + 3 * kStep));
    }
    total = kCombine(kCombine(total, others[0]), kCombine(others[1], others[2]));
  }
  for (; at + kStep <= count; at += kStep) total = kCombine(total, loadAt(kTag, x, at));
  const auto isCounted = hn::FirstN(kTag, static_cast<size_t>(at + kStep - count));
  total = hn::IfThenElse(isCounted, total, kCombine(total, loadAt(kTag, x, count - kStep)));
  // Reversals of ever longer runs bring each lane to the first.
  total = kCombine(total, hn::Reverse2(kTag, total));
  if constexpr (kStep >= 4) total = kCombine(total, hn::Reverse4(kTag, total));
  if constexpr (kStep >= 8) total = kCombine(total, hn::Reverse8(kTag, total));
  if constexpr (kStep >= 16) total = kCombine(total, hn::Reverse(kTag, total));
  const T first = hn::GetLane(total);
  hwy::CopyBytes<sizeof(T)>(&first, static_cast<T*>(result));
}

HWY_INLINE Floats negative(Floats x) { return hn::Neg(x); }
HWY_INLINE Floats magnitude(Floats x) { return hn::Abs(x); }
HWY_INLINE Lanes<int64_t> negativeWhole(Lanes<int64_t> x) { return hn::Neg(x); }
HWY_INLINE Lanes<int64_t> wholeMagnitude(Lanes<int64_t> x) { return hn::Abs(x); }
HWY_INLINE Floats root(Floats x) { return hn::Sqrt(x); }
HWY_INLINE Floats inverseRoot(Floats x) { return splat(1.0F) / hn::Sqrt(x); }

HWY_INLINE Floats signOf(Floats x) {
  return hn::IfThenElse(hn::Abs(x) > zeros(), hn::CopySignToAbs(splat(1.0F), x), x);
}

// Where there is no instruction for these, Highway's own lose the sign of a zero.
HWY_INLINE Floats roundedDown(Floats x) { return hn::CopySign(hn::Floor(x), x); }
HWY_INLINE Floats roundedUp(Floats x) { return hn::CopySign(hn::Ceil(x), x); }
HWY_INLINE Floats rounded(Floats x) { return hn::CopySign(hn::Round(x), x); }

template <typename T>
constexpr DType kLaneDType = std::is_same_v<T, float>      ? DType::kFloat32
                             : std::is_same_v<T, int32_t>  ? DType::kInt32
                             : std::is_same_v<T, uint32_t> ? DType::kUint32
                             : std::is_same_v<T, int64_t>  ? DType::kInt64
                                                           : DType::kUint8;

template <Operation kOperation, typename T>
constexpr OperationLoop binary() {
  if constexpr (isComparison(kOperation)) {
    return {kOperation, kLaneDType<T>, comparisonLoop<kOperation, T>};
  } else {
    return {kOperation, kLaneDType<T>, binaryLoop<T, combined<kOperation, T>>};
  }
}

template <Operation kOperation, typename T>
constexpr OperationLoop fold() {
  return {kOperation, kLaneDType<T>, foldLoop<T, combined<kOperation, T>>};
}

}  // namespace

std::span<const OperationLoop> arithmeticLoops() {
  using enum Operation;
  using enum DType;
  static constexpr auto kLoops = std::to_array<OperationLoop>({
      {kNegate, kFloat32, unaryLoop<float, negative>},
      {kAbs, kFloat32, unaryLoop<float, magnitude>},
      {kSign, kFloat32, unaryLoop<float, signOf>},
      {kSqrt, kFloat32, unaryLoop<float, root>},
      {kRsqrt, kFloat32, unaryLoop<float, inverseRoot>},
      {kFloor, kFloat32, unaryLoop<float, roundedDown>},
      {kCeil, kFloat32, unaryLoop<float, roundedUp>},
      {kRound, kFloat32, unaryLoop<float, rounded>},
      binary<kAdd, float>(),
      binary<kSubtract, float>(),
      binary<kMultiply, float>(),
      binary<kDivide, float>(),
      binary<kMaximum, float>(),
      binary<kMinimum, float>(),
      binary<kEqual, float>(),
      binary<kNotEqual, float>(),
      binary<kLess, float>(),
      binary<kLessOrEqual, float>(),

      binary<kAdd, int32_t>(),
      binary<kSubtract, int32_t>(),
      binary<kMultiply, int32_t>(),
      binary<kMaximum, int32_t>(),
      binary<kMinimum, int32_t>(),
      binary<kAnd, int32_t>(),
      binary<kOr, int32_t>(),
      binary<kXor, int32_t>(),
      binary<kShiftLeft, uint32_t>(),
      binary<kShiftRight, uint32_t>(),
      binary<kEqual, int32_t>(),
      binary<kNotEqual, int32_t>(),
      binary<kLess, int32_t>(),
      binary<kLessOrEqual, int32_t>(),

      binary<kAdd, int64_t>(),
      binary<kSubtract, int64_t>(),
      binary<kMultiply, int64_t>(),
      binary<kMaximum, int64_t>(),
      binary<kMinimum, int64_t>(),
      binary<kEqual, int64_t>(),
      binary<kNotEqual, int64_t>(),
      binary<kLess, int64_t>(),
      binary<kLessOrEqual, int64_t>(),
      {kNegate, kInt64, unaryLoop<int64_t, negativeWhole>},
      {kAbs, kInt64, unaryLoop<int64_t, wholeMagnitude>},

      binary<kAnd, uint8_t>(),
      binary<kOr, uint8_t>(),
      binary<kXor, uint8_t>(),
      {kAnd, kBool, binaryLoop<uint8_t, logical<kAnd>>},
      {kOr, kBool, binaryLoop<uint8_t, logical<kOr>>},
      {kXor, kBool, binaryLoop<uint8_t, logical<kXor>>},

      {kSelect, kUint8, selectionLoop<uint8_t>},
      {kSelect, kUint32, selectionLoop<uint32_t>},
      {kSelect, kUint64, selectionLoop<uint64_t>},
  });
  return kLoops;
}

std::span<const OperationLoop> foldLoops() {
  using enum Operation;
  static constexpr std::array kLoops{
      fold<kAdd, float>(),
      fold<kMaximum, float>(),
      fold<kMinimum, float>(),
      fold<kAdd, int32_t>(),
      fold<kMaximum, int32_t>(),
      fold<kMinimum, int32_t>(),
      fold<kAdd, int64_t>(),
      fold<kMaximum, int64_t>(),
      fold<kMinimum, int64_t>(),
      OperationLoop{kAnd, DType::kBool, foldLoop<uint8_t, logical<kAnd>>},
      OperationLoop{kOr, DType::kBool, foldLoop<uint8_t, logical<kOr>>},
  };
  return kLoops;
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
