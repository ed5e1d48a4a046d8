#include "vector/expert_block.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "vector/curves.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

/// The weights of a tile are made real this many at a time, so that they stay in the first cache.
constexpr int64_t kSlabDepth = 1024;
constexpr int kSlabColumns = 4;
/// As many as leave the sums in registers.
constexpr int kSlabRows = kLaneCount >= 16 ? 4 : 2;
/// A slab's buffers have room for whole vectors, which may end after it.
constexpr int64_t kSlabRoom = kSlabDepth + 64;

/// A part of the depth, for a tile of columns. The last column repeats to fill the tile.
struct Slab {
  std::array<const float*, kSlabColumns> weights;
  int64_t column;
  int64_t first;
  int64_t depth;
};

/// Gives each of `count` codes a byte.
HWY_INLINE void spreadCodes(const uint8_t* bytes, int64_t bits, int64_t count, uint8_t* codes) {
  constexpr hn::ScalableTag<uint8_t> kTag;
  const int64_t byteCount = (count * bits + 7) / 8;
  if (bits == 8) {
    std::memcpy(codes, bytes, count);
    return;
  }
  const auto lanes = static_cast<int64_t>(hn::Lanes(kTag));
  const auto mask = hn::Set(kTag, (1 << bits) - 1);
  for (int64_t at = 0; at < byteCount; at += lanes) {
    const auto all = at + lanes <= byteCount ? hn::LoadU(kTag, bytes + at)
                                             : hn::LoadN(kTag, bytes + at, byteCount - at);
    if (bits == 4) {
      hn::StoreInterleaved2(all & mask, hn::ShiftRight<4>(all), kTag, codes + 2 * at);
    } else {
      hn::StoreInterleaved4(all & mask, hn::ShiftRight<2>(all) & mask,
                            hn::ShiftRight<4>(all) & mask, hn::ShiftRight<6>(all), kTag,
                            codes + 4 * at);
    }
  }
}

/// One column's weights in a slab, as floats. Codes are written to `codes`, and then to `real`.
HWY_INLINE const float* realWeights(const ExpertBlock& block, int64_t column, const Slab& slab,
                                    uint8_t* codes, float* real) {
  const std::byte* row = block.weights + column * block.rowBytes + slab.first * block.bits / 8;
  if (block.bits == 32) {
    return reinterpret_cast<const float*>(row);
  }
  spreadCodes(reinterpret_cast<const uint8_t*>(row), block.bits, slab.depth, codes);
  const int64_t firstBlock = slab.first / block.blockSize;
  int64_t parameter = column * block.blockCount + firstBlock;
  int64_t end = firstBlock * block.blockSize - slab.first;
  for (int64_t start = 0; start < slab.depth; start = end, ++parameter) {
    end = std::min(end + block.blockSize, slab.depth);
    const Floats scale = splat(block.scales[parameter]);
    const Ints zero = hn::Set(
        kInts, block.zeroPoints == nullptr ? 1 << (block.bits - 1) : block.zeroPoints[parameter]);
    for (int64_t at = start; at < end; at += kLaneCount) {
      const auto some = hn::LoadU(hn::Rebind<uint8_t, decltype(kInts)>(), codes + at);
      store(real + at, hn::ConvertTo(kFloats, hn::PromoteTo(kInts, some) - zero) * scale);
    }
  }
  return real;
}

/// Adds a slab's share to the results of `kRows` slots.
template <int kRows>
HWY_INLINE void multiplySlab(const ExpertBlock& block, const Slab& slab, const int64_t* slots,
                             const float* const* rows) {
  Floats sums[kRows * kSlabColumns];
  TENSORPORT_UNROLL(16)
  for (Floats& sum : sums) {
    sum = zeros();
  }
  const auto accumulate = [&](int64_t at, int64_t count) HWY_ATTR {
    Floats weights[kSlabColumns];
    TENSORPORT_UNROLL(4)
    for (int column = 0; column < kSlabColumns; ++column) {
      weights[column] = loadSome(slab.weights[column] + at, count);
    }
    TENSORPORT_UNROLL(4)
    for (int row = 0; row < kRows; ++row) {
      const Floats x = loadSome(rows[row] + slab.first + at, count);
      TENSORPORT_UNROLL(4)
      for (int column = 0; column < kSlabColumns; ++column) {
        Floats& sum = sums[row * kSlabColumns + column];
        sum = hn::MulAdd(x, weights[column], sum);
      }
    }
  };
  int64_t at = 0;
  for (; at + kLaneCount <= slab.depth; at += kLaneCount) {
    accumulate(at, kLaneCount);
  }
  if (at < slab.depth) {
    accumulate(at, slab.depth - at);
  }
  TENSORPORT_UNROLL(16)
  for (int sum = 0; sum < kRows * kSlabColumns; ++sum) {
    const int64_t column = slab.column + sum % kSlabColumns;
    if (column < block.columnCount) {
      block.result[slots[sum / kSlabColumns] * block.resultStride + column] +=
          sumOfLanes(sums[sum]);
    }
  }
}

}  // namespace

HWY_FLATTEN void multiplyExpert(const ExpertBlock& given) {
  // A copy, which no store of bytes can be taken to change.
  const ExpertBlock block = given;
  const int64_t rowCount = std::ssize(block.slots);
  const int64_t* slots = block.slots.data();
  std::array<const float*, ExpertBlock::kMostSlots> rows{};
  for (int64_t row = 0; row < rowCount; ++row) {
    rows[row] = block.x + slots[row] / block.slotsPerRow * block.depth;
    std::fill_n(block.result + slots[row] * block.resultStride, block.columnCount, 0.0F);
  }
  HWY_ALIGN uint8_t codes[kSlabRoom] = {};
  HWY_ALIGN float real[kSlabColumns][kSlabRoom];
  Slab slab{};
  for (; slab.column < block.columnCount; slab.column += kSlabColumns) {
    for (slab.first = 0; slab.first < block.depth; slab.first += kSlabDepth) {
      slab.depth = std::min(kSlabDepth, block.depth - slab.first);
      for (int at = 0; at < kSlabColumns; ++at) {
        const int64_t column = std::min(slab.column + at, block.columnCount - 1);
        slab.weights[at] = realWeights(block, column, slab, codes, real[at]);
      }
      int64_t row = 0;
      for (; row + kSlabRows <= rowCount; row += kSlabRows) {
        multiplySlab<kSlabRows>(block, slab, slots + row, &rows[row]);
      }
      for (; row < rowCount; ++row) {
        multiplySlab<1>(block, slab, slots + row, &rows[row]);
      }
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
