#include <cstddef>
#include <cstdint>

#include "activations.h"
#include "formats.h"
#include "routines.h"
#include "simd.h"
#include "tile.h"

// This file may call nothing from `std`: see simd.h.

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {
namespace {

// A tile's sums, one step of weights and one step of x must all fit in the vector registers.
#if defined(__AVX512F__)
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = 4;
#elif defined(__AVX2__)
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = 2;
#elif defined(__aarch64__)
constexpr int64_t kTileRows = 4;
constexpr int64_t kTileVectors = 4;
#else
constexpr int64_t kTileRows = 2;
constexpr int64_t kTileVectors = 4;
#endif

constexpr int64_t kPanelWidth = kTileVectors * kLaneCount;
constexpr int64_t kInputStepBytes = 4;

/// How far ahead weights are drawn from L2 into L1, which a slice is too large to stay in.
constexpr int64_t kLookaheadBytes = 512;

/// One tile's even share of the next slice's weights.
struct Upcoming {
  uintptr_t address;
  int64_t bytesPerStep;
};

/// The inner loop. It is never inlined, so that it has all the registers to itself.
template <typename Format, int64_t kRows>
[[gnu::noinline]] void multiplyRows(const DenseSlice& slice, const Row* rows, Upcoming upcoming,
                                    typename Format::Sums* sums) {
  using RowTile = Tile<Format, kRows, kTileVectors>;
  const int64_t runBytes = slice.runLength * kInputStepBytes;
  // Where a loop below might not run at all, GCC passes the sums through the stack.
  if (slice.tapCount <= 0 || runBytes <= 0) {
    RowTile().storeTo(sums);
    return;
  }
  RowTile tile;
  const std::byte* starts[kRows];
#pragma GCC unroll 8
  for (int64_t row = 0; row < kRows; ++row) {
    starts[row] = slice.x + (rows[row].start * kInputStepBytes);
  }
  const std::byte* weights = slice.weights;
  for (int64_t tap = 0; tap < slice.tapCount; ++tap) {
    int64_t offset = slice.taps[tap] * kInputStepBytes;
    const int64_t end = offset + runBytes;
#pragma GCC unroll 2
    do {
      prefetch<Cache::kL2>(upcoming.address);
      prefetch<Cache::kL1, RowTile::kStepBytes>(reinterpret_cast<uintptr_t>(weights) +
                                                kLookaheadBytes);
      tile.addProducts(starts, offset, weights);
      upcoming.address += upcoming.bytesPerStep;
      weights += RowTile::kStepBytes;
      offset += kInputStepBytes;
    } while (offset != end);
  }
  tile.storeTo(sums);
}

[[gnu::always_inline]] inline Floats activate(Floats x, Activation activation) {
  if (activation == Activation::kNone) {
    return x;
  }
  return activation == Activation::kRelu ? relu(x) : gelu(x);
}

[[gnu::always_inline]] inline Floats finished(Floats sums, const Finish& finish, int64_t /*row*/,
                                              int64_t column) {
  return activate(sums + load(finish.bias + column), finish.activation);
}

/// The sums are unsigned so that they wrap, which leaves a result that fits exact.
[[gnu::always_inline]] inline Floats finished(Bits sums, const Finish& finish, int64_t row,
                                              int64_t column) {
  const auto zero = static_cast<uint32_t>(finish.rowZeros[row]);
  const Bits exact = sums - (zero * load<Bits>(finish.columnSums + column));
  if (finish.givesIntegers) {
    return fromBits(exact);
  }
  const Floats scales = finish.rowScales[row] * load(finish.columnScales + column);
  return finished(__builtin_convertvector(__builtin_bit_cast(Ints, exact), Floats) * scales, finish,
                  row, column);
}

/// The last panel may be wider than what is left of the result.
template <typename Sums>
[[gnu::always_inline]] inline void writeRow(const DenseSlice& slice, int64_t row,
                                            const Sums* sums) {
  float* target = slice.result + (row * slice.resultStride) + slice.column;
#pragma GCC unroll 4
  for (int64_t at = 0; at < kPanelWidth; at += kLaneCount) {
    const int64_t count = slice.columnCount - at;
    if (count <= 0) {
      return;
    }
    Sums total = sums[at / kLaneCount];
    if (!slice.isFirst) {
      total += __builtin_bit_cast(Sums, loadSome(target + at, count));
    }
    const Floats result = slice.finish != nullptr
                              ? finished(total, *slice.finish, row, slice.column + at)
                              : __builtin_bit_cast(Floats, total);
    storeSome(target + at, result, count);
  }
}

template <typename Format>
void computeSlice(const DenseSlice& given) {
  // A copy, which no store to the result could change.
  const DenseSlice slice = given;
  const auto computeTile = [&](int64_t index, int64_t tileCount, int64_t begin, int64_t count) {
    const Row* rows = slice.rows + begin;
    const int64_t share = ((kPanelWidth * Format::kWeightBytes) + tileCount - 1) / tileCount;
    const int64_t before = index * share * slice.tapCount * slice.runLength;
    const Upcoming upcoming = {reinterpret_cast<uintptr_t>(slice.nextWeights) + before, share};
    for (int64_t row = 0; row < count; ++row) {
      const float* target = slice.result + (rows[row].index * slice.resultStride) + slice.column;
      prefetch<Cache::kL1, kPanelWidth * sizeof(float)>(reinterpret_cast<uintptr_t>(target));
    }
    typename Format::Sums sums[kTileRows * kTileVectors];
    withRowCount<kTileRows>(count, [&]<int64_t kRows> {
      multiplyRows<Format, kRows>(given, rows, upcoming, &sums[0]);
    });
    for (int64_t row = 0; row < count; ++row) {
      writeRow(slice, rows[row].index, &sums[row * kTileVectors]);
    }
  };
  forEachTile<kTileRows>(slice.rowCount, computeTile);
}

template <typename Format>
constexpr DenseRoutine kRoutine = {.input = Format::kInput,
                                   .weight = Format::kWeight,
                                   .depthPerStep = Format::kDepthPerStep,
                                   .panelWidth = kPanelWidth,
                                   .computeSlice = computeSlice<Format>};

}  // namespace

constinit const DenseRoutine kDenseFloat32 = kRoutine<Float32>;
constinit const DenseRoutine kDenseBfloat16 = kRoutine<Bfloat16>;
constinit const DenseRoutine kDenseInt8 = kRoutine<Int8>;

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
