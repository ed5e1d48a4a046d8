// The rows of a product, in the records that the routines for panels read.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "vector/code_lanes.h"
#include "vector/packed.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace packed_input {
namespace {

using namespace codes;
using kernels::TENSORPORT_SET::store;

constexpr int64_t kMostGroups = InputPiece::kMostLength / 16;
constexpr float kGreatestCode = 127;
/// The inverse of a smaller scale is not finite.
constexpr float kLeastMagnitude = 1e-36F;

/// A vector of a row, which is zeros from `depth` on.
HWY_INLINE Floats elementsAt(const float* x, int64_t at, int64_t depth) {
  if (HWY_LIKELY(at + kLaneCount <= depth)) return load(x + at);
  return at < depth ? kernels::TENSORPORT_SET::loadPart(x + at, depth - at) : hn::Zero(kFloats);
}

/// Leaves what `combine` makes of the lanes of each vector, in order, at the start of `vectors`.
/// There is room for one more than `count`.
template <typename Combine>
HWY_INLINE void reduceEach(Ints* vectors, int64_t count, const Combine& combine) {
  for (int64_t lanes = kLaneCount; lanes > 1; lanes /= 2) {
    vectors[count] = hn::Zero(kInts);
    count = (count + 1) / 2;
    for (int64_t at = 0; at < count; ++at) {
      const Ints low = vectors[2 * at];
      const Ints high = vectors[2 * at + 1];
      vectors[at] = combine(hn::ConcatEven(kInts, high, low), hn::ConcatOdd(kInts, high, low));
    }
  }
}

/// Those of the spans of one row's piece.
struct Scales {
  HWY_ALIGN float scales[kMostGroups];
  HWY_ALIGN float inverses[kMostGroups];
};

/// Magnitudes are compared as integers, so that NaN is the greatest.
HWY_INLINE void findScales(const float* x, const InputPiece& piece, int64_t span, Scales& found) {
  Ints greatest[kMostGroups + 1];
  int64_t count = 0;
  for (int64_t at = piece.first; at < piece.end; ++count) {
    Ints most = hn::Zero(kInts);
    for (const int64_t end = at + span; at < end; at += kLaneCount) {
      most = hn::Max(most, hn::BitCast(kInts, hn::Abs(elementsAt(x, at, piece.depth))));
    }
    greatest[count] = most;
  }
  reduceEach(greatest, count, [](Ints a, Ints b) HWY_ATTR { return hn::Max(a, b); });
  for (int64_t at = 0; at < count; at += kLaneCount) {
    const Floats most = hn::BitCast(kFloats, greatest[at / kLaneCount]);
    const Floats inverse = splat(kGreatestCode) / most;
    store(found.scales + at, most / splat(kGreatestCode));
    store(found.inverses + at, hn::IfThenElseZero(most > splat(kLeastMagnitude), inverse));
  }
}

/// Puts each 16 codes in the order of the fields of bytes that have 2 or 4 neighbours.
template <int64_t kGroup>
HWY_INLINE void reorder(int8_t* codes, int64_t neighbours) {
  static constexpr int8_t kOfTwo[] = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
  static constexpr int8_t kOfFour[] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  constexpr hn::Full128<int8_t> kSixteen;
  const auto order = hn::LoadU(kSixteen, neighbours == 2 ? kOfTwo : kOfFour);
  for (int64_t at = 0; at < kGroup; at += 16) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(kSixteen, codes + at), order), kSixteen, codes + at);
  }
}

/// Gives lanes whose sum is that of the codes.
template <int64_t kGroup>
HWY_INLINE Ints roundGroup(const float* x, int64_t first, int64_t depth, Floats inverse,
                           int8_t* codes) {
  // A sum with this has the nearest integer in its lowest bits.
  const Floats shift = splat(0x1.8p23F);
  Ints totals = hn::Zero(kInts);
  TENSORPORT_UNROLL(2)
  for (int64_t at = 0; at < kGroup; at += kLaneCount) {
    const Ints bits = hn::BitCast(kInts, elementsAt(x, first + at, depth) * inverse + shift);
    const auto bytes = hn::TruncateTo(kFewBytes, hn::BitCast(hn::ScalableTag<uint32_t>(), bits));
    hn::StoreU(bytes, kFewBytes, reinterpret_cast<uint8_t*>(codes + at));
    totals += bits - hn::BitCast(kInts, shift);
  }
  return totals;
}

/// Turns the results of `roundGroup` into each `RoundedGroup::total`.
HWY_INLINE void finishTotals(const InputForm& form, Ints* sums, int64_t count, int32_t* totals) {
  reduceEach(sums, count, [](Ints a, Ints b) HWY_ATTR { return a + b; });
  for (int64_t at = 0; at < count; at += kLaneCount, ++sums) {
    const Ints total = form.hasMinima ? hn::BitCast(kInts, hn::ConvertTo(kFloats, *sums))
                                      : *sums * hn::Set(kInts, -form.zero);
    hn::StoreU(total, kInts, totals + at);
  }
}

template <int64_t kGroup>
void roundRows(const InputForm form, int64_t span, const InputPiece piece) {
  const int64_t rowCount = std::ssize(piece.rows);
  const int spanBits = std::countr_zero(static_cast<uint64_t>(span));
  Scales found;
  Ints sums[kMostGroups + 1];
  int32_t totals[kMostGroups];
  for (int64_t row = 0; row < rowCount; ++row) {
    const float* x = piece.rows[row].x;
    findScales(x, piece, span, found);
    for (int64_t first = piece.first; first < piece.end; first += kMostGroups * kGroup) {
      auto* records =
          reinterpret_cast<RoundedGroup<kGroup>*>(piece.input) + first / kGroup * rowCount + row;
      const int64_t count = std::min(kMostGroups, (piece.end - first) / kGroup);
      for (int64_t group = 0, at = first; group < count; ++group, at += kGroup) {
        RoundedGroup<kGroup>& record = records[group * rowCount];
        const int64_t own = (at - piece.first) >> spanBits;
        record.scale = found.scales[own];
        sums[group] =
            roundGroup<kGroup>(x, at, piece.depth, splat(found.inverses[own]), record.codes);
        if (form.neighbours > 1) reorder<kGroup>(record.codes, form.neighbours);
      }
      finishTotals(form, sums, count, totals);
      for (int64_t group = 0; group < count; ++group)
        records[group * rowCount].total = totals[group];
    }
  }
}

void copyRows(const InputPiece piece) {
  constexpr int64_t kGroup = 8;
  // Their records fill whole cache lines, and the rows fit one set of the cache.
  constexpr int64_t kRows = 8;
  const int64_t rowCount = std::ssize(piece.rows);
  for (int64_t first = 0; first < rowCount; first += kRows) {
    const auto rows = piece.rows.subspan(first, std::min(kRows, rowCount - first));
    for (int64_t at = piece.first; at < piece.end; at += kGroup) {
      float* record = reinterpret_cast<float*>(piece.input) + at * rowCount + first * kGroup;
      for (const ProductRow& row : rows) {
        if (HWY_LIKELY(at + kGroup <= piece.depth)) {
          std::memcpy(record, row.x + at, kGroup * sizeof(float));
        } else {
          std::fill_n(record, kGroup, 0.0F);
          if (at < piece.depth) std::copy(row.x + at, row.x + piece.depth, record);
        }
        record += kGroup;
      }
    }
  }
}

}  // namespace
}  // namespace packed_input

void preparePanelInput(const InputForm& form, int64_t span, const InputPiece& piece) {
  if (!form.isRounded) {
    packed_input::copyRows(piece);
  } else if (form.group == 16) {
    packed_input::roundRows<16>(form, span, piece);
  } else {
    packed_input::roundRows<32>(form, span, piece);
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
