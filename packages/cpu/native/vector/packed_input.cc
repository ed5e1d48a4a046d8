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

constexpr float kGreatestCode = 127;
/// The inverse of a smaller scale is not finite.
constexpr float kLeastMagnitude = 1e-36F;

/// A vector of a row, which is zeros from `depth` on.
HWY_INLINE Floats elementsAt(const float* x, int64_t at, int64_t depth) {
  if (HWY_LIKELY(at + kLaneCount <= depth)) return load(x + at);
  return at < depth ? kernels::TENSORPORT_SET::loadPart(x + at, depth - at) : hn::Zero(kFloats);
}

/// In every lane. Magnitudes are compared as integers, so that NaN is the greatest.
HWY_INLINE Floats greatestMagnitude(const float* x, int64_t first, int64_t end, int64_t depth) {
  Ints greatest = hn::Zero(kInts);
  for (int64_t at = first; at < end; at += kLaneCount) {
    greatest = hn::Max(greatest, hn::BitCast(kInts, hn::Abs(elementsAt(x, at, depth))));
  }
  return hn::BitCast(kFloats, hn::MaxOfLanes(kInts, greatest));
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

template <int64_t kGroup>
HWY_INLINE void roundGroup(const InputForm& form, const float* x, int64_t first, int64_t depth,
                           Floats inverse, RoundedGroup<kGroup>& record) {
  constexpr hn::Rebind<int8_t, hn::ScalableTag<float>> kCodes;
  Ints totals = hn::Zero(kInts);
  TENSORPORT_UNROLL(2)
  for (int64_t at = 0; at < kGroup; at += kLaneCount) {
    const auto codes =
        hn::DemoteTo(kCodes, hn::NearestInt(elementsAt(x, first + at, depth) * inverse));
    hn::StoreU(codes, kCodes, record.codes + at);
    totals += hn::PromoteTo(kInts, codes);
  }
  if (form.neighbours > 1) reorder<kGroup>(record.codes, form.neighbours);
  const int32_t total = hn::ReduceSum(kInts, totals);
  record.total =
      form.hasMinima ? std::bit_cast<int32_t>(static_cast<float>(total)) : -form.zero * total;
}

template <int64_t kGroup>
void roundRows(const InputForm form, int64_t span, const InputPiece piece) {
  const int64_t rowCount = std::ssize(piece.rows);
  for (int64_t row = 0; row < rowCount; ++row) {
    const float* x = piece.rows[row].x;
    auto* records = reinterpret_cast<RoundedGroup<kGroup>*>(piece.input) + row;
    for (int64_t first = piece.first; first < piece.end; first += span) {
      const float greatest = hn::GetLane(greatestMagnitude(x, first, first + span, piece.depth));
      const Floats inverse = splat(greatest > kLeastMagnitude ? kGreatestCode / greatest : 0);
      for (int64_t at = first; at < first + span; at += kGroup) {
        RoundedGroup<kGroup>& record = records[static_cast<uint64_t>(at) / kGroup * rowCount];
        record.scale = greatest / kGreatestCode;
        roundGroup(form, x, at, piece.depth, inverse, record);
      }
    }
  }
}

void copyRows(const InputPiece piece) {
  constexpr int64_t kGroup = 8;
  const int64_t rowCount = std::ssize(piece.rows);
  for (int64_t row = 0; row < rowCount; ++row) {
    const float* x = piece.rows[row].x;
    float* record = reinterpret_cast<float*>(piece.input) + piece.first * rowCount + row * kGroup;
    for (int64_t at = piece.first; at < piece.end; at += kGroup, record += rowCount * kGroup) {
      if (HWY_LIKELY(at + kGroup <= piece.depth)) {
        std::memcpy(record, x + at, kGroup * sizeof(float));
      } else {
        std::fill_n(record, kGroup, 0.0F);
        if (at < piece.depth) std::copy(x + at, x + piece.depth, record);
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
