// Windows of codes times packed weights, from the gathering of the windows to the tail.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "vector/code_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace codes {
namespace {

constexpr bool kHasWideTiles = kLaneCount == CodeProduct::kPanelWidth;
constexpr int64_t kPanelVectors = CodeProduct::kPanelWidth / kLaneCount;
constexpr int64_t kTileVectors = kHasWideTiles ? 4 : kPanelVectors;
constexpr int64_t kTileColumns = kTileVectors * kLaneCount;
/// The most rows of sums that wait for the tail.
constexpr int64_t kBandRows = 24;

// Each kind of `ByteProducts`, with the number of sums that leave it enough registers.

struct WidenedProducts {
  static constexpr int64_t kSums = kHasWideTiles ? 16 : 8;
  static HWY_INLINE Halves step(ByteLanes bytes) { return Halves::ofUnsigned(bytes); }
  static HWY_INLINE Halves weights(ByteLanes bytes) { return Halves::ofSigned(bytes); }
  static HWY_INLINE void add(Ints& sums, const Halves& x, const Halves& weights) {
    accumulate(sums, hn::WidenMulPairwiseAdd(kInts, x.even, weights.even));
    accumulate(sums, hn::WidenMulPairwiseAdd(kInts, x.odd, weights.odd));
  }
};

struct OnWholeBytes {
  static HWY_INLINE ByteLanes step(ByteLanes bytes) { return bytes; }
  static HWY_INLINE ByteLanes weights(ByteLanes bytes) { return bytes; }
};

struct PairedProducts : OnWholeBytes {
  static constexpr int64_t kSums = kHasWideTiles ? 24 : 8;
  static HWY_INLINE void add(Ints& sums, ByteLanes x, ByteLanes weights) {
    const auto factors = hn::BitCast(hn::ScalableTag<int8_t>(), weights);
    const Shorts pairs = hn::SatWidenMulPairwiseAdd(kShorts, x, factors);
    accumulate(sums, hn::WidenMulPairwiseAdd(kInts, pairs, hn::Set(kShorts, 1)));
  }
};

#ifdef TENSORPORT_BYTE_DOTS
struct DotProducts : OnWholeBytes {
  static constexpr int64_t kSums = kHasWideTiles ? 24 : 12;
  static HWY_INLINE void add(Ints& sums, ByteLanes x, ByteLanes weights) {
    addDots(sums, x, weights);
  }
};
#endif

/// Rows of codes, and the columns of one tile.
struct Band {
  const uint8_t* x;
  int64_t pitch;
  const uint8_t* weights;
  int64_t stepCount;
  const int32_t* offsets;
  /// Where the weights that come next are fetched from, a cache line for each step of a tile.
  uintptr_t ahead;
};

/// Writes `[kRows, kTileVectors]` sums, and moves the band on.
template <typename Products, int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyTile(Band& band, Ints* target) {
  Ints sums[kRows][kVectors];
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kRows; ++row) {
    TENSORPORT_UNROLL(4)
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      sums[row][vector] = hn::LoadU(kInts, band.offsets + vector * kLaneCount);
    }
  }
  const int64_t panelBytes = band.stepCount * CodeProduct::kStepBytes;
  const int64_t vectorPitch = kHasWideTiles ? panelBytes : kByteCount;
  const int64_t pitch = band.pitch;
  const uint8_t* x = band.x;
  const uint8_t* weights = band.weights;
  const uintptr_t lead = band.ahead - reinterpret_cast<uintptr_t>(weights);
  const uint8_t* const end = weights + panelBytes;
  do {
    using kernels::TENSORPORT_SET::Cache;
    kernels::TENSORPORT_SET::prefetch<Cache::kL2>(reinterpret_cast<uintptr_t>(weights) + lead);
    decltype(Products::weights(ByteLanes())) columns[kVectors];
    TENSORPORT_UNROLL(4)
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      columns[vector] = Products::weights(hn::LoadU(kBytes, weights + vector * vectorPitch));
    }
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      int32_t four = 0;
      std::memcpy(&four, x + row * pitch, sizeof(four));
      const auto step = Products::step(hn::BitCast(kBytes, hn::Set(kInts, four)));
      TENSORPORT_UNROLL(4)
      for (int64_t vector = 0; vector < kVectors; ++vector) {
        Products::add(sums[row][vector], step, columns[vector]);
      }
    }
    x += CodeProduct::kStepDepth;
    weights += CodeProduct::kStepBytes;
  } while (weights != end);
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kRows; ++row) {
    TENSORPORT_UNROLL(4)
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      target[row * kTileVectors + vector] = sums[row][vector];
    }
  }
  band.ahead += panelBytes;
}

template <typename Products, int64_t kVectors>
void multiplyBand(Band& band, int64_t rowCount, Ints* sums) {
  constexpr int64_t kRows = std::min<int64_t>(Products::kSums / kVectors, 8);
  const uint8_t* first = band.x;
  for (int64_t row = 0; row < rowCount;) {
    const int64_t rest = rowCount - row;
    band.x = first + row * band.pitch;
    Ints* target = sums + row * kTileVectors;
    if (rest >= kRows) {
      multiplyTile<Products, kRows, kVectors>(band, target);
      row += kRows;
    } else if (rest >= kRows / 2) {
      multiplyTile<Products, kRows / 2, kVectors>(band, target);
      row += kRows / 2;
    } else {
      multiplyTile<Products, 1, kVectors>(band, target);
      ++row;
    }
  }
}

using BandRoutine = void (*)(Band&, int64_t, Ints*);

template <typename Products>
BandRoutine bandRoutineFor([[maybe_unused]] int64_t columnCount) {
  if constexpr (kHasWideTiles) {
    constexpr std::array kRoutines = {multiplyBand<Products, 1>, multiplyBand<Products, 2>,
                                      multiplyBand<Products, 3>, multiplyBand<Products, 4>};
    return kRoutines[(columnCount - 1) / kLaneCount];
  } else {
    return multiplyBand<Products, kTileVectors>;
  }
}

BandRoutine bandRoutineFor(ByteProducts products, int64_t columnCount) {
#ifdef TENSORPORT_BYTE_DOTS
  if (products == ByteProducts::kDot) return bandRoutineFor<DotProducts>(columnCount);
#endif
  // Elsewhere Highway builds the instruction for pairs from the widened products.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3) {
    if (products == ByteProducts::kPaired) return bandRoutineFor<PairedProducts>(columnCount);
  }
  return bandRoutineFor<WidenedProducts>(columnCount);
}

/// `row` and `column` count from the product's first.
void finishBand(const CodeProduct& product, const Ints* sums, int64_t row, int64_t rowCount,
                int64_t column, int64_t columnEnd) {
  const Rounder round(product.tail.range);
  const int64_t pitch = product.resultPitch;
  for (; column < columnEnd; column += kLaneCount, ++sums) {
    const Floats scales = load(product.tail.scales + column);
    const Floats shifts = load(product.tail.shifts + column);
    const int64_t rest = columnEnd - column;
    std::byte* target = product.result + row * pitch;
    if (product.tail.givesCodes) {
      for (int64_t at = 0; at < rowCount; ++at, target += pitch) {
        const Floats steps = hn::ConvertTo(kFloats, sums[at * kTileVectors]) * scales + shifts;
        storeLowBytes(reinterpret_cast<uint8_t*>(target) + column, round(steps), rest);
      }
    } else {
      for (int64_t at = 0; at < rowCount; ++at, target += pitch) {
        const Floats real = hn::ConvertTo(kFloats, sums[at * kTileVectors]) * scales + shifts;
        kernels::TENSORPORT_SET::storeSome(reinterpret_cast<float*>(target) + column, real, rest);
      }
    }
  }
}

void multiplyRows(const CodeProduct& product, const uint8_t* x, int64_t pitch) {
  Ints sums[kBandRows * kTileVectors];
  const int64_t columnBytes = product.stepCount * CodeProduct::kStepDepth;
  for (int64_t column = 0; column < product.columnCount; column += kTileColumns) {
    const int64_t end = std::min(column + kTileColumns, product.columnCount);
    const BandRoutine multiply = bandRoutineFor(product.products, end - column);
    const auto* weights = reinterpret_cast<const uint8_t*>(product.weights) + column * columnBytes;
    Band band = {.pitch = pitch,
                 .weights = weights,
                 .stepCount = product.stepCount,
                 .offsets = product.tail.offsets + column,
                 .ahead = reinterpret_cast<uintptr_t>(weights) + kTileColumns * columnBytes};
    const uintptr_t farthest = band.ahead + kTileColumns * columnBytes;
    for (int64_t row = 0; row < product.rowCount; row += kBandRows) {
      const int64_t count = std::min(kBandRows, product.rowCount - row);
      band.x = x + row * pitch;
      if (band.ahead >= farthest) band.ahead = reinterpret_cast<uintptr_t>(weights);
      multiply(band, count, sums);
      finishBand(product, sums, row, count, column, end);
    }
  }
}

/// Copies whole vectors where the source allows it, so it may write up to one more than it must.
HWY_INLINE void copyRun(const uint8_t* from, const uint8_t* end, uint8_t* to, int64_t length) {
  constexpr hn::Full128<uint8_t> kShortRun;
  if (HWY_UNLIKELY(end - from < length + kByteCount)) {
    std::memcpy(to, from, length);
  } else if (length <= 16) {
    hn::StoreU(hn::LoadU(kShortRun, from), kShortRun, to);
  } else {
    for (int64_t at = 0; at < length; at += kByteCount) {
      hn::StoreU(hn::LoadU(kBytes, from + at), kBytes, to + at);
    }
  }
}

/// Writes each window as a row, in order.
void gatherWindows(const CodeWindows w, int64_t first, int64_t count, uint8_t* rows,
                   int64_t pitch) {
  const bool hasRuns = w.pitches[1] * w.dilations[1] == w.channels;
  const int64_t span = (w.sizes[1] - 1) * w.dilations[1] + 1;
  const int64_t runLength = w.sizes[1] * w.channels;
  int64_t across = first % w.places[1];
  int64_t down = first / w.places[1] % w.places[0];
  int64_t image = first / w.places[1] / w.places[0];
  for (int64_t row = 0; row < count; ++row) {
    uint8_t* to = rows + row * pitch;
    const int64_t left = across * w.strides[1] - w.before[1];
    const bool isWhole = hasRuns && left >= 0 && left + span <= w.lengths[1];
    int64_t y = down * w.strides[0] - w.before[0];
    for (int64_t line = 0; line < w.sizes[0]; ++line, y += w.dilations[0], to += runLength) {
      if (y < 0 || y >= w.lengths[0]) {
        std::memset(to, w.fill, runLength);
        continue;
      }
      const uint8_t* pixels = w.x + image * w.imagePitch + y * w.pitches[0];
      if (isWhole) {
        copyRun(pixels + left * w.pitches[1], w.end, to, runLength);
        continue;
      }
      for (int64_t tap = 0, x = left; tap < w.sizes[1]; ++tap, x += w.dilations[1]) {
        if (x < 0 || x >= w.lengths[1]) {
          std::memset(to + tap * w.channels, w.fill, w.channels);
        } else {
          copyRun(pixels + x * w.pitches[1], w.end, to + tap * w.channels, w.channels);
        }
      }
    }
    if (++across < w.places[1]) continue;
    across = 0;
    if (++down < w.places[0]) continue;
    down = 0;
    ++image;
  }
}

HWY_NOINLINE void multiplyGathered(const CodeProduct& product) {
  HWY_ALIGN uint8_t rows[CodeProduct::kGatheredBytes + kByteCount];
  const int64_t pitch = product.stepCount * CodeProduct::kStepDepth;
  gatherWindows(product.windows, product.firstRow, product.rowCount, rows, pitch);
  multiplyRows(product, rows, pitch);
}

}  // namespace
}  // namespace codes

void multiplyCodes(const CodeProduct& product) {
  if (product.isInPlace) {
    const int64_t pitch = product.windows.pitches[1];
    codes::multiplyRows(product, product.windows.x + product.firstRow * pitch, pitch);
  } else {
    codes::multiplyGathered(product);
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
