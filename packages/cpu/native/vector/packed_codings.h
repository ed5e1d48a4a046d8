#pragma once

// Each coding reads one group of a block's weights, for as many columns as a vector has lanes.
// Offsets are those of the block as its file has it.

#include <cstdint>

#include "vector/code_lanes.h"
#include "vector/packed.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET::packed {

using namespace codes;

inline constexpr hn::ScalableTag<uint32_t> kQuads;
/// Four bytes of each column.
using Quads = hn::Vec<hn::ScalableTag<uint32_t>>;

/// The `count` bits from bit `first` on, of each byte.
HWY_INLINE Quads fields(Quads quads, int64_t first, uint32_t count) {
  const Quads mask = hn::Set(kQuads, 0x01010101U * ((1U << count) - 1));
  return hn::And(hn::ShiftRightSame(quads, static_cast<int>(first)), mask);
}

/// The `count` bits from bit `first` on, of each lane.
HWY_INLINE Quads field(Quads quads, int64_t first, uint32_t count) {
  const Quads mask = hn::Set(kQuads, (1U << count) - 1);
  return hn::And(hn::ShiftRightSame(quads, static_cast<int>(first)), mask);
}

/// `low`, with `fields(quads, first, count)` from bit `kAt` on.
template <int kAt>
HWY_INLINE Quads withFields(Quads low, Quads quads, int64_t first, uint32_t count) {
  const Quads mask = hn::Set(kQuads, (0x01010101U * ((1U << count) - 1)) << kAt);
  const auto turn = static_cast<uint32_t>(kAt - first) % 32;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const Quads moved = {_mm512_rolv_epi32(quads.raw, hn::Set(kQuads, turn).raw)};
#else
  const Quads moved = first <= kAt ? hn::ShiftLeftSame(quads, static_cast<int>(turn))
                                   : hn::ShiftRightSame(quads, static_cast<int>(first - kAt));
#endif
  return hn::OrAnd(low, moved, mask);
}

HWY_INLINE Floats toFloats(Quads quads) {
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, quads));
}

/// One block of some neighbouring columns of a panel.
struct Strip {
  const Blocks& blocks;
  const std::byte* panel;
  const std::byte* block;
  int64_t column;

  template <typename T>
  [[nodiscard]] HWY_INLINE auto lanes(int64_t offset) const {
    const auto* line = reinterpret_cast<const T*>(block + offset * kPanelColumns);
    return hn::LoadU(hn::Rebind<T, hn::ScalableTag<float>>(), line + column);
  }

  [[nodiscard]] HWY_INLINE Quads quads(int64_t offset) const { return lanes<uint32_t>(offset); }

  [[nodiscard]] HWY_INLINE Quads bytes(int64_t offset) const {
    return hn::PromoteTo(kQuads, lanes<uint8_t>(offset));
  }

  [[nodiscard]] HWY_INLINE Floats halves(int64_t offset) const {
    return hn::PromoteTo(kFloats, lanes<hwy::float16_t>(offset));
  }

  /// `count` bits from bit `first` on, of byte `index` of the quads that start at `offset`.
  [[nodiscard]] HWY_INLINE Quads bitsOfByte(int64_t offset, uint64_t index, int64_t first,
                                            uint32_t count) const {
    return field(quads(offset + static_cast<int64_t>(index & ~3U)),
                 static_cast<int64_t>(index % 4 * 8) + first, count);
  }

  /// Step `step` of 16 bytes whose low halves come before all their high halves.
  [[nodiscard]] HWY_INLINE Quads nibbles(int64_t offset, int64_t step) const {
    return fields(quads(offset + step % 4 * 4), step / 4 * 4, 4);
  }

  /// The coding's integers for codes of four bits, plus `zero`.
  [[nodiscard]] HWY_INLINE Quads lookedUp(Quads codes, uint8_t zero) const {
    const auto table = hn::LoadDup128(kBytes, reinterpret_cast<const uint8_t*>(blocks.values));
    return hn::TableLookupBytes(table + hn::Set(kBytes, zero), codes);
  }

  /// Those of `kBits`, which end its block.
  [[nodiscard]] HWY_INLINE Floats zeroPoints() const {
    if (blocks.zeroBytes == 0) return splat(static_cast<float>(1 << (blocks.bits - 1)));
    const int64_t offset = blocks.byteLength - blocks.zeroBytes;
    return blocks.zeroBytes == 1 ? toFloats(bytes(offset)) : lanes<float>(offset);
  }
};

/// A weight is `scale * (code - zero)`, or with no zero `scale * code + minimum`. A coding gives
/// `codes(strip, group, step)`, four of each column, and `scale` and `minimum` of `(strip, group)`.
template <int64_t kSize, int64_t kGroupSize, int kCodeBits, int32_t kZero = 0,
          int64_t kNeighbours = 1>
struct Rounding {
  /// It is 0 where only the run knows it.
  static constexpr int64_t kBlockSize = kSize;
  static constexpr int kBits = kCodeBits;
  /// The types that are common enough to be worth the code.
  static constexpr bool kIsUnrolled = kSize == 256 && kBits >= 4 && kBits <= 6;
  static constexpr InputForm kForm = {.group = kGroupSize,
                                      .isRounded = true,
                                      .zero = kZero,
                                      .hasMinima = kZero == 0,
                                      .neighbours = kNeighbours};
  static constexpr int64_t kHeaderBytes = 0;
};

/// The block starts with its scale, and then perhaps its minimum.
struct ScaledByHalves {
  static HWY_INLINE Floats scale(const Strip& s, int64_t) { return s.halves(0); }
  static HWY_INLINE Floats minimum(const Strip& s, int64_t) { return s.halves(2); }
};

/// Q4_0 and Q4_1, or Q5_0 and Q5_1, whose fifth bits the panel has in the order of the steps.
template <int kBits, int32_t kZero>
struct Nibbles : Rounding<32, 32, kBits, kZero>, ScaledByHalves {
  static HWY_INLINE Quads codes(const Strip& s, int64_t, int64_t step) {
    constexpr int64_t kStart = kZero == 0 ? 4 : 2;
    if constexpr (kBits == 4) return s.nibbles(kStart, step);
    return withFields<4>(s.nibbles(kStart + 4, step), s.quads(kStart), step, 1);
  }
};

struct Q80 : Rounding<32, 32, 8, 128>, ScaledByHalves {
  static HWY_INLINE Quads codes(const Strip& s, int64_t, int64_t step) {
    return hn::Xor(s.quads(2 + step * 4), hn::Set(kQuads, 0x80808080U));
  }
};

/// Two bits of a group of 16, where each 32 bytes from `offset` on hold 128 weights.
HWY_INLINE Quads pairsAt(const Strip& s, int64_t offset, int64_t group, int64_t step) {
  return s.quads(offset + (group >> 3) * 32 + (group & 1) * 16 + step * 4);
}

struct Q2K : Rounding<256, 16, 2> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    return fields(pairsAt(s, 16, group, step), group & 6, 2);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t group) {
    return s.halves(80) * toFloats(s.bitsOfByte(0, group, 0, 4));
  }
  static HWY_INLINE Floats minimum(const Strip& s, int64_t group) {
    return hn::Neg(s.halves(82)) * toFloats(s.bitsOfByte(0, group, 4, 4));
  }
};

struct Q3K : Rounding<256, 16, 3, 4> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    const Quads low = fields(pairsAt(s, 32, group, step), group & 6, 2);
    return withFields<2>(low, s.quads((group & 1) * 16 + step * 4), group >> 1, 1);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t group) {
    const Quads low = s.bitsOfByte(96, group & 7, (group >> 3) * 4, 4);
    const Quads high = s.bitsOfByte(104, group & 3, (group >> 2) * 2, 2);
    return s.halves(108) * (toFloats(hn::Or(low, hn::ShiftLeft<4>(high))) - splat(32));
  }
};

/// Q4_K and Q5_K.
template <int kBits>
struct NibblesK : Rounding<256, 32, kBits> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    const int64_t start = (kBits == 4 ? 16 : 48) + (group >> 1) * 32;
    const Quads low = fields(s.quads(start + step * 4), (group & 1) * 4, 4);
    return kBits == 4 ? low : withFields<4>(low, s.quads(16 + step * 4), group, 1);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t group) {
    return s.halves(0) * factor(s, group, 0);
  }
  static HWY_INLINE Floats minimum(const Strip& s, int64_t group) {
    return hn::Neg(s.halves(2)) * factor(s, group, 4);
  }

 private:
  /// The last four groups keep their top two bits above those of the first four.
  static HWY_INLINE Floats factor(const Strip& s, int64_t group, int64_t which) {
    const int64_t first = (group & 3) * 8;
    const Quads own = s.quads(4 + which);
    if (group < 4) return toFloats(field(own, first, 6));
    const Quads low = field(s.quads(12), first + which, 4);
    return toFloats(hn::Or(low, hn::ShiftLeft<4>(field(own, first + 6, 2))));
  }
};

struct Q6K : Rounding<256, 16, 6, 32> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    const Quads low = s.quads((group >> 3) * 64 + (group & 3) * 16 + step * 4);
    return withFields<4>(fields(low, group & 4, 4), pairsAt(s, 128, group, step), group & 6, 2);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t group) {
    const Ints four = hn::BitCast(kInts, s.quads(192 + (group & 12)));
    const Ints top = hn::ShiftLeftSame(four, static_cast<int>(24 - (group & 3) * 8));
    return s.halves(208) * hn::ConvertTo(kFloats, hn::ShiftRight<24>(top));
  }
};

struct Iq4Nl : Rounding<32, 32, 8, 128>, ScaledByHalves {
  static HWY_INLINE Quads codes(const Strip& s, int64_t, int64_t step) {
    return s.lookedUp(s.nibbles(2, step), kForm.zero);
  }
};

struct Iq4Xs : Rounding<256, 32, 8, 128> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    return s.lookedUp(s.nibbles(8 + group * 16, step), kForm.zero);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t group) {
    const Quads high = field(hn::PromoteTo(kQuads, s.lanes<uint16_t>(2)), group * 2, 2);
    const Quads factor = hn::Or(field(s.quads(4), group * 4, 4), hn::ShiftLeft<4>(high));
    return s.halves(0) * (toFloats(factor) - splat(32));
  }
};

struct Mxfp4 : Rounding<32, 32, 5, 12> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t, int64_t step) {
    return s.lookedUp(s.nibbles(1, step), kForm.zero);
  }
  /// Two to the power of the first byte less 128, which is subnormal for the least two.
  static HWY_INLINE Floats scale(const Strip& s, int64_t) {
    const Quads exponent = s.bytes(0);
    const Quads one = hn::Set(kQuads, 1);
    return hn::BitCast(kFloats, hn::IfThenElse(exponent > one, hn::ShiftLeft<23>(exponent - one),
                                               hn::ShiftLeft<21>(exponent + one)));
  }
};

struct Tq20 : Rounding<256, 32, 2, 1> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    return fields(s.quads((group >> 2) * 32 + step * 4), (group & 3) * 2, 2);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t) { return s.halves(64); }
};

/// `kBits` for rounded input: a float32 scale, the codes, and perhaps a zero point.
template <int kBits, int64_t kGroup, int32_t kZero = 0>
struct RoundingBits : Rounding<0, kGroup, kBits, kZero, 8 / kBits> {
  static HWY_INLINE Quads codes(const Strip& s, int64_t group, int64_t step) {
    constexpr int64_t kFields = 8 / kBits;
    const Quads quads = s.quads(4 + group * (kGroup / kFields) + step / kFields * 4);
    return fields(quads, step % kFields * kBits, kBits);
  }
  static HWY_INLINE Floats scale(const Strip& s, int64_t) { return s.lanes<float>(0); }
  static HWY_INLINE Floats minimum(const Strip& s, int64_t) {
    return hn::Neg(s.lanes<float>(0)) * s.zeroPoints();
  }
};

/// For float input. A coding gives `weights(strip, group, step)`, one of each column.
template <int64_t kSize>
struct Floating {
  static constexpr int64_t kBlockSize = kSize;
  static constexpr bool kIsUnrolled = false;
  static constexpr InputForm kForm = {.group = 8};
  static constexpr int64_t kHeaderBytes = 0;
};

template <typename Half>
struct Halves16 : Floating<32> {
  static HWY_INLINE Floats weights(const Strip& s, int64_t group, int64_t step) {
    return hn::PromoteTo(kFloats, s.lanes<Half>((group * 8 + step) * 2));
  }
};

template <int kBits>
struct FloatingBits : Floating<0> {
  static HWY_INLINE Floats weights(const Strip& s, int64_t group, int64_t step) {
    const int64_t first = kBits == 2 ? (group & 1) * 16 + step * 2 : step * kBits % 32;
    const int64_t quad = kBits == 2 ? group >> 1 : group * (kBits / 4) + step * kBits / 32;
    const Floats codes = toFloats(field(s.quads(4 + quad * 4), first, kBits));
    return hn::MulSub(codes, s.lanes<float>(0), s.lanes<float>(0) * s.zeroPoints());
  }
};

/// The panel starts with the 16 floats that the codes stand for.
struct Table : Floating<0> {
  static constexpr int64_t kHeaderBytes = 4 * kPanelColumns;

  static HWY_INLINE Floats weights(const Strip& s, int64_t group, int64_t step) {
    const Ints codes = hn::BitCast(kInts, field(s.quads(4 + group * 4), (step ^ 1) * 4, 4));
    return lookedUp(reinterpret_cast<const float*>(s.panel), codes) * s.lanes<float>(0);
  }

 private:
  static HWY_INLINE Floats lookedUp(const float* table, Ints codes) {
    if constexpr (kLaneCount == 16) {
      return hn::TableLookupLanes(load(table), hn::IndicesFromVec(kFloats, codes));
    } else if constexpr (kLaneCount == 8) {
      const auto indices = hn::IndicesFromVec(kFloats, codes);
      return hn::TwoTablesLookupLanes(kFloats, load(table), load(table + 8), indices);
    } else {
      return hn::GatherIndex(kFloats, table, codes);
    }
  }
};

}  // namespace tensorport::cpu::TENSORPORT_SET::packed
HWY_AFTER_NAMESPACE();
