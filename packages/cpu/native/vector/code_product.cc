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

/// `row` and `column` count from the product's first.
template <int64_t kVectors>
void finishBand(const CodeProduct& product, const Ints* sums, int64_t row, int64_t rowCount,
                int64_t column, int64_t columnCount) {
  Floats scales[kVectors];
  Floats shifts[kVectors];
  TENSORPORT_UNROLL(4)
  for (int64_t at = 0; at < kVectors; ++at) {
    scales[at] = load(product.tail.scales + column + at * kLaneCount);
    shifts[at] = load(product.tail.shifts + column + at * kLaneCount);
  }
  const auto realAt = [&](int64_t at) HWY_ATTR {
    return hn::ConvertTo(kFloats, sums[at]) * scales[at] + shifts[at];
  };
  const int64_t pitch = product.resultPitch;
  std::byte* target = product.result + row * pitch;
  if (product.tail.givesCodes) {
    const Rounder round(product.tail.range);
    for (; rowCount > 0; --rowCount, sums += kTileVectors, target += pitch) {
      storeCodes<kVectors>(reinterpret_cast<uint8_t*>(target) + column, round, columnCount, realAt);
    }
    return;
  }
  for (; rowCount > 0; --rowCount, sums += kTileVectors, target += pitch) {
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < kVectors; ++at) {
      const int64_t first = std::min(at * kLaneCount, columnCount);
      kernels::TENSORPORT_SET::storeSome(reinterpret_cast<float*>(target) + column + first,
                                         realAt(at), columnCount - first);
    }
  }
}

struct BandRoutines {
  void (*multiply)(Band&, int64_t, Ints*);
  decltype(&finishBand<kTileVectors>) finish;
};

template <typename Products, int64_t kVectors = kTileVectors>
BandRoutines bandRoutinesFor(int64_t columnCount) {
  if constexpr (kVectors > kPanelVectors) {
    if (columnCount <= (kVectors - 1) * kLaneCount) {
      return bandRoutinesFor<Products, kVectors - 1>(columnCount);
    }
  }
  return {multiplyBand<Products, kVectors>, finishBand<kVectors>};
}

BandRoutines bandRoutinesFor(ByteProducts products, int64_t columnCount) {
#ifdef TENSORPORT_BYTE_DOTS
  if (products == ByteProducts::kDot) return bandRoutinesFor<DotProducts>(columnCount);
#endif
  // Elsewhere Highway builds the instruction for pairs from the widened products.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3) {
    if (products == ByteProducts::kPaired) return bandRoutinesFor<PairedProducts>(columnCount);
  }
  return bandRoutinesFor<WidenedProducts>(columnCount);
}

/// The sum of each row's codes.
void totalRows(const CodeProduct& product, const uint8_t* x, int64_t pitch, int32_t* totals) {
  constexpr hn::ScalableTag<uint64_t> kLongs;
  const CodeWindows& w = product.windows;
  const int64_t depth = w.sizes[0] * w.sizes[1] * w.channels;
  for (int64_t row = 0; row < product.rowCount; ++row, x += pitch) {
    auto sums = hn::Zero(kLongs);
    for (int64_t at = 0; at < depth; at += kByteCount) {
      sums += hn::SumsOf8(loadBytes(kBytes, x + at, depth - at));
    }
    totals[row] = static_cast<int32_t>(hn::ReduceSum(kLongs, sums));
  }
}

void takeOffZeros(const int32_t* zeros, int64_t columnCount, const int32_t* totals,
                  int64_t rowCount, Ints* sums) {
  for (int64_t column = 0; column < columnCount; column += kLaneCount, ++sums) {
    const Ints zero = hn::LoadU(kInts, zeros + column);
    for (int64_t row = 0; row < rowCount; ++row) {
      sums[row * kTileVectors] -= zero * hn::Set(kInts, totals[row]);
    }
  }
}

void multiplyRows(const CodeProduct& product, const uint8_t* x, int64_t pitch) {
  Ints sums[kBandRows * kTileVectors];
  int32_t totals[CodeProduct::kMostRows];
  if (product.weightZeros != nullptr) totalRows(product, x, pitch, totals);
  const int64_t columnBytes = product.stepCount * CodeProduct::kStepDepth;
  for (int64_t column = 0; column < product.columnCount; column += kTileColumns) {
    const int64_t end = std::min(column + kTileColumns, product.columnCount);
    const auto [multiply, finish] = bandRoutinesFor(product.products, end - column);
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
      if (product.weightZeros != nullptr) {
        takeOffZeros(product.weightZeros + column, end - column, totals + row, count, sums);
      }
      finish(product, sums, row, count, column, end - column);
    }
  }
}

/// Copies whole pieces of `kPiece` bytes, so it may read and write up to one more than it must.
template <int64_t kPiece>
HWY_INLINE void copyPieces(const uint8_t* from, uint8_t* to, int64_t length) {
  constexpr hn::CappedTag<uint8_t, kPiece> kTag;
  int64_t at = 0;
  do {
    hn::StoreU(hn::LoadU(kTag, from + at), kTag, to + at);
    at += hn::MaxLanes(kTag);
  } while (at < length);
}

/// One window, which may reach outside its image. `top` and `left` are where it begins.
HWY_INLINE void gatherWindow(const CodeWindows& w, const uint8_t* image, int64_t top, int64_t left,
                             uint8_t* to) {
  for (int64_t line = 0, y = top; line < w.sizes[0]; ++line, y += w.dilations[0]) {
    for (int64_t tap = 0, x = left; tap < w.sizes[1]; ++tap, x += w.dilations[1]) {
      if (y < 0 || y >= w.lengths[0] || x < 0 || x >= w.lengths[1]) {
        for (int64_t at = 0; at < w.channels; at += kByteCount) {
          hn::StoreU(hn::Set(kBytes, w.fill), kBytes, to + at);
        }
      } else if (const uint8_t* from = image + y * w.pitches[0] + x * w.pitches[1];
                 w.end - from >= w.channels + kByteCount) {
        copyPieces<kByteCount>(from, to, w.channels);
      } else {
        std::memcpy(to, from, w.channels);
      }
      to += w.channels;
    }
  }
}

/// Neighbouring windows that lie within their image, and a vector or more before the end.
template <int64_t kPiece>
HWY_NOINLINE void gatherInner(const CodeWindows& w, const uint8_t* from, int64_t count, uint8_t* to,
                              int64_t pitch, int64_t runCount) {
  const int64_t lineCount = w.sizes[0];
  const int64_t length = w.sizes[1] / runCount * w.channels;
  const int64_t linePitch = w.dilations[0] * w.pitches[0];
  const int64_t runPitch = w.dilations[1] * w.pitches[1];
  const int64_t windowPitch = w.strides[1] * w.pitches[1];
  for (; count > 0; --count, from += windowPitch, to += pitch) {
    if (runCount == 1) {
      for (int64_t line = 0; line < lineCount; ++line) {
        copyPieces<kPiece>(from + line * linePitch, to + line * length, length);
      }
      continue;
    }
    uint8_t* next = to;
    for (int64_t line = 0; line < lineCount; ++line) {
      for (int64_t run = 0; run < runCount; ++run, next += length) {
        copyPieces<kPiece>(from + line * linePitch + run * runPitch, next, length);
      }
    }
  }
}

/// Writes each window as a row, in order.
void gatherWindows(const CodeWindows w, int64_t first, int64_t count, uint8_t* to, int64_t pitch) {
  const int64_t runCount = w.pitches[1] * w.dilations[1] == w.channels ? 1 : w.sizes[1];
  const int64_t length = w.sizes[1] / runCount * w.channels;
  const auto gather =
      length <= 16 ? gatherInner<16> : (length <= 32 ? gatherInner<32> : gatherInner<kByteCount>);
  const int64_t height = (w.sizes[0] - 1) * w.dilations[0] + 1;
  const int64_t width = (w.sizes[1] - 1) * w.dilations[1] + 1;
  int64_t across = first % w.places[1];
  for (int64_t line = first / w.places[1]; count > 0; ++line, across = 0) {
    const uint8_t* image = w.x + line / w.places[0] * w.imagePitch;
    const int64_t top = line % w.places[0] * w.strides[0] - w.before[0];
    const int64_t bottom = top + height - 1;
    // The pixels of the window's last line after which a whole vector may be read.
    int64_t safeWidth = 0;
    if (top >= 0 && bottom < w.lengths[0]) {
      const int64_t room = w.end - (image + bottom * w.pitches[0]) - w.channels - kByteCount;
      const bool isSafe = room >= (w.lengths[1] - 1) * w.pitches[1];
      safeWidth =
          isSafe ? w.lengths[1] : std::max<int64_t>(room, 0) / std::max<int64_t>(w.pitches[1], 1);
    }
    const int64_t end = std::min(across + count, w.places[1]);
    count -= end - across;
    while (across < end) {
      const int64_t left = across * w.strides[1] - w.before[1];
      int64_t done = 1;
      if (left >= 0 && left + width <= safeWidth) {
        done = std::min((safeWidth - left - width) / w.strides[1] + 1, end - across);
        gather(w, image + top * w.pitches[0] + left * w.pitches[1], done, to, pitch, runCount);
      } else {
        gatherWindow(w, image, top, left, to);
      }
      across += done;
      to += done * pitch;
    }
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
