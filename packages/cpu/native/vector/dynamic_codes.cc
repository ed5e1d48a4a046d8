#include "vector/dynamic_codes.h"

#include <array>
#include <cstring>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

CodeRange findExtremes(const float* x, int64_t count) {
  constexpr hn::ScalableTag<uint32_t> kBits;
  constexpr int64_t kWays = 4;
  const CodeRange none;
  Ints greatest[kWays];
  hn::Vec<hn::ScalableTag<uint32_t>> least[kWays];
  TENSORPORT_UNROLL(4)
  for (int64_t way = 0; way < kWays; ++way) {
    greatest[way] = hn::Set(kInts, none.greatest);
    least[way] = hn::Set(kBits, none.least);
  }
  int64_t at = 0;
  for (; at + (kWays * kLaneCount) <= count; at += kWays * kLaneCount) {
    TENSORPORT_UNROLL(4)
    for (int64_t way = 0; way < kWays; ++way) {
      const Floats some = load(x + at + (way * kLaneCount));
      greatest[way] = hn::Max(greatest[way], hn::BitCast(kInts, some));
      least[way] = hn::Max(least[way], hn::BitCast(kBits, some));
    }
  }
  Ints high = hn::Max(hn::Max(greatest[0], greatest[1]), hn::Max(greatest[2], greatest[3]));
  auto low = hn::Max(hn::Max(least[0], least[1]), hn::Max(least[2], least[3]));
  for (; at < count; at += kLaneCount) {
    const Floats some = loadSome(x + at, count - at);
    high = hn::Max(high, hn::BitCast(kInts, some));
    low = hn::Max(low, hn::BitCast(kBits, some));
  }
  return {hn::ReduceMax(kInts, high), hn::ReduceMax(kBits, low)};
}

void writeCodes(const float* x, int64_t count, float scale, int32_t zero, uint8_t* codes) {
  constexpr hn::RebindToUnsigned<hn::ScalableTag<float>> kBits;
  constexpr hn::Rebind<uint8_t, hn::ScalableTag<float>> kCodes;
  // Adding this rounds to an integer, and leaves that integer in the lowest bits.
  const Floats rounder = splat(0x1.8p23F);
  const Floats low = splat(static_cast<float>(-zero));
  const Floats high = low + splat(kGreatestCode);
  const auto codesOf = [&](Floats reals) {
    const Floats steps = reals / splat(scale);
    const Floats held = hn::IfThenElse(steps > low, hn::Min(steps, high), low);
    const auto bits = hn::BitCast(kBits, held + rounder);
    return hn::TruncateTo(kCodes, bits + hn::Set(kBits, static_cast<uint32_t>(zero)));
  };
  int64_t at = 0;
  TENSORPORT_UNROLL(2)
  for (; at + kLaneCount <= count; at += kLaneCount) {
    hn::StoreU(codesOf(load(x + at)), kCodes, codes + at);
  }
  if (at < count) {
    std::array<uint8_t, kLaneCount> last;
    hn::StoreU(codesOf(loadPart(x + at, count - at)), kCodes, last.data());
    std::memcpy(codes + at, last.data(), count - at);
  }
}

namespace {

/// Adds whole vectors of a row from `at` on, and moves `at` past them.
template <typename Bytes>
HWY_INLINE uint32_t totalOfVectors(Bytes bytes, const uint8_t* row, int64_t length, int64_t& at) {
  constexpr hn::Repartition<uint64_t, Bytes> kSums;
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(Bytes()));
  if (length - at < kStep) return 0;
  auto sums = hn::Zero(kSums);
  for (; at + kStep <= length; at += kStep) sums += hn::SumsOf8(hn::LoadU(bytes, row + at));
  return static_cast<uint32_t>(hn::ReduceSum(kSums, sums));
}

}  // namespace

void totalCodes(const uint8_t* codes, int64_t rowCount, int64_t length, uint32_t start,
                uint32_t* totals) {
  for (int64_t row = 0; row < rowCount; ++row, codes += length) {
    int64_t at = 0;
    uint32_t total = start + totalOfVectors(hn::ScalableTag<uint8_t>(), codes, length, at);
    total += totalOfVectors(hn::Full128<uint8_t>(), codes, length, at);
    total += totalOfVectors(hn::Full64<uint8_t>(), codes, length, at);
    for (; at < length; ++at) total += codes[at];
    totals[row] = total;
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
