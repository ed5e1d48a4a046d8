// Windows of codes in which each channel keeps to itself.
//
// A depthwise filter reads a vector of bytes as it lies, and keeps four vectors of sums: one for
// each byte of a lane. With a stride of 1 a row of pixels is one run of bytes, round which the
// weights cycle, so that any number of channels fills the vectors.

#include <algorithm>
#include <array>
#include <cstdint>

#include "vector/code_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace codes {
namespace {

/// The rows of the result that share a vector of weights.
constexpr int64_t kFilteredRows = kLaneCount == 16 ? 4 : 2;

struct WidenedTap {
  HWY_INLINE explicit WidenedTap(ByteLanes weights) {
    const Halves halves = Halves::ofSigned(weights);
    const Shorts lower = hn::BitCast(kShorts, hn::Set(kInts, 0xFFFF));
    parts[0] = hn::And(lower, halves.even);
    parts[1] = hn::And(lower, halves.odd);
    parts[2] = hn::AndNot(lower, halves.even);
    parts[3] = hn::AndNot(lower, halves.odd);
  }

  HWY_INLINE void add(Ints (&sums)[4], ByteLanes bytes) const {
    const Halves x = Halves::ofUnsigned(bytes);
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < 4; ++at) {
      accumulate(sums[at], hn::WidenMulPairwiseAdd(kInts, at % 2 == 0 ? x.even : x.odd, parts[at]));
    }
  }

  Shorts parts[4];
};

#ifdef TENSORPORT_BYTE_DOTS
struct DotTap {
  HWY_INLINE explicit DotTap(ByteLanes weights) {
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < 4; ++at) {
      const auto mask = hn::Set(hn::ScalableTag<uint32_t>(), 0xFFU << (8 * at));
      parts[at] = hn::And(weights, hn::BitCast(kBytes, mask));
    }
  }

  HWY_INLINE void add(Ints (&sums)[4], ByteLanes bytes) const {
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < 4; ++at) addDots(sums[at], bytes, parts[at]);
  }

  ByteLanes parts[4];
};
#endif

/// Runs of bytes in some rows of the result, each of which begins with the first channel.
struct Runs {
  /// For each tap and each row, where the first run reads.
  const uint8_t* const* sources;
  int64_t count;
  int64_t length;
  int64_t sourcePitch;
  uint8_t* result;
};

/// One vector in each row. Unless `kIsWhole`, it is all of a run.
template <typename Tap, int64_t kRows, bool kIsWhole>
HWY_INLINE void filterVector(const CodeDepthwise& filter, const Runs& runs, const Rounder& round,
                             int64_t offset, int64_t channel, uint8_t* result) {
  const int64_t length = kIsWhole ? kByteCount : runs.length;
  const int64_t cycle = filter.cycle;
  int64_t places[4];
  Ints sums[kRows][4];
  TENSORPORT_UNROLL(4)
  for (int64_t at = 0; at < 4; ++at) {
    places[at] = ((channel + at) & 3) * (cycle >> 2) + ((channel + at) >> 2);
    TENSORPORT_UNROLL(4)
    for (int64_t row = 0; row < kRows; ++row) {
      sums[row][at] = hn::LoadU(kInts, filter.tail.offsets + places[at]);
    }
  }
  const auto* weights = reinterpret_cast<const uint8_t*>(filter.weights) + channel;
  const auto* const end = runs.sources + filter.windows.sizes[0] * filter.windows.sizes[1] * kRows;
  int64_t terms = filter.termCount;
  do {
    const uint8_t* const* sources = runs.sources;
    do {
      const Tap tap(hn::LoadU(kBytes, weights));
      TENSORPORT_UNROLL(4)
      for (int64_t row = 0; row < kRows; ++row) {
        tap.add(sums[row], loadBytes(kBytes, sources[row] + offset, length));
      }
      weights += cycle;
      sources += kRows;
    } while (sources != end);
  } while (--terms > 0);

  alignas(16) static constexpr uint8_t kTurned[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                    2, 6, 10, 14, 3, 7, 11, 15};
  const auto [offsets, scales, shifts, givesCodes, range] = filter.tail;
  const int64_t pitch = filter.resultPitch;
  ByteLanes codes[kRows];
  TENSORPORT_UNROLL(4)
  for (int64_t row = 0; row < kRows; ++row) {
    Floats steps[4];
    TENSORPORT_UNROLL(4)
    for (int64_t at = 0; at < 4; ++at) {
      steps[at] = hn::ConvertTo(kFloats, sums[row][at]) * load(scales + places[at]) +
                  load(shifts + places[at]);
    }
    codes[row] = hn::TableLookupBytes(round.inBlocks(steps[0], steps[1], steps[2], steps[3]),
                                      hn::LoadDup128(kBytes, kTurned));
  }
  TENSORPORT_UNROLL(4)
  for (int64_t row = 0; row < kRows; ++row) {
    storeBytes(kBytes, result + row * pitch, codes[row], length);
  }
}

/// The last vector of a run may overlap the one before it.
template <typename Tap, int64_t kRows>
HWY_NOINLINE void filterRuns(const CodeDepthwise& filter, const Runs runs) {
  const int64_t channels = filter.windows.channels;
  const Rounder round(filter.tail.range);
  const int64_t advance = kByteCount % channels;
  const int64_t last = runs.length - kByteCount;
  const int64_t lastChannel = last < 0 ? 0 : last % channels;
  for (int64_t run = 0; run < runs.count; ++run) {
    const int64_t offset = run * runs.sourcePitch;
    uint8_t* result = runs.result + run * runs.length;
    if (last < 0) {
      filterVector<Tap, kRows, false>(filter, runs, round, offset, 0, result);
      continue;
    }
    for (int64_t next = 0, channel = 0; next < runs.length; next += kByteCount) {
      const int64_t at = std::min(next, last);
      filterVector<Tap, kRows, true>(filter, runs, round, offset + at,
                                     next < last ? channel : lastChannel, result + at);
      channel += advance;
      if (channel >= channels) channel -= channels;
    }
  }
}

/// Places whose windows lie within the image's width go together, and each of the others alone.
template <typename Tap, int64_t kRows>
void filterRows(const CodeDepthwise& filter, int64_t firstRow) {
  const CodeWindows& w = filter.windows;
  const int64_t span = (w.sizes[1] - 1) * w.dilations[1] + 1;
  const bool isFlat = w.strides[1] * w.pitches[1] == w.channels;
  std::array<const uint8_t*, CodeDepthwise::kMostTaps * kRows> sources;
  for (int64_t place = 0; place < w.places[1];) {
    const int64_t left = place * w.strides[1] - w.before[1];
    const int64_t room = w.lengths[1] - left - span;
    const int64_t count =
        left >= 0 && room >= 0 ? std::min(room / w.strides[1] + 1, w.places[1] - place) : 1;
    for (int64_t line = 0; line < w.sizes[0]; ++line) {
      for (int64_t row = 0; row < kRows; ++row) {
        const int64_t y = (firstRow + row) * w.strides[0] - w.before[0] + line * w.dilations[0];
        const bool hasLine = y >= 0 && y < w.lengths[0];
        for (int64_t tap = 0, x = left; tap < w.sizes[1]; ++tap, x += w.dilations[1]) {
          sources[(line * w.sizes[1] + tap) * kRows + row] =
              hasLine && x >= 0 && x < w.lengths[1] ? w.x + y * w.pitches[0] + x * w.pitches[1]
                                                    : filter.outside;
        }
      }
    }
    uint8_t* line = filter.result + (firstRow - filter.firstRow) * filter.resultPitch;
    filterRuns<Tap, kRows>(filter, {.sources = sources.data(),
                                    .count = isFlat ? 1 : count,
                                    .length = (isFlat ? count : 1) * w.channels,
                                    .sourcePitch = w.strides[1] * w.pitches[1],
                                    .result = line + place * w.channels});
    place += count;
  }
}

template <typename Tap>
void filterWith(const CodeDepthwise& filter) {
  const int64_t end = filter.firstRow + filter.rowCount;
  int64_t row = filter.firstRow;
  for (; row + kFilteredRows <= end; row += kFilteredRows) {
    filterRows<Tap, kFilteredRows>(filter, row);
  }
  for (; row < end; ++row) filterRows<Tap, 1>(filter, row);
}

/// The taps of a window along one axis that lie within the image.
struct Reach {
  int64_t first;
  int64_t count;
};

HWY_INLINE Reach reachOf(const CodeWindows& w, size_t axis, int64_t place) {
  const int64_t dilation = w.dilations[axis];
  Reach reach = {place * w.strides[axis] - w.before[axis], w.sizes[axis]};
  for (; reach.count > 0 && reach.first < 0; --reach.count) reach.first += dilation;
  while (reach.count > 0 && reach.first + (reach.count - 1) * dilation >= w.lengths[axis]) {
    --reach.count;
  }
  return reach;
}

}  // namespace
}  // namespace codes

void filterCodes(const CodeDepthwise& depthwise) {
#ifdef TENSORPORT_BYTE_DOTS
  if (depthwise.products == ByteProducts::kDot) return codes::filterWith<codes::DotTap>(depthwise);
#endif
  codes::filterWith<codes::WidenedTap>(depthwise);
}

void poolCodes(const CodeWindows& windows, int64_t row, uint8_t* result) {
  namespace hn = codes::hn;
  using codes::kBytes;
  const CodeWindows w = windows;
  const codes::Reach down = codes::reachOf(w, 0, row);
  for (int64_t place = 0; place < w.places[1]; ++place, result += w.channels) {
    const codes::Reach across = codes::reachOf(w, 1, place);
    for (int64_t at = 0; at < w.channels; at += codes::kByteCount) {
      auto greatest = hn::Zero(kBytes);
      for (int64_t line = 0; line < down.count; ++line) {
        const uint8_t* pixels = w.x + (down.first + line * w.dilations[0]) * w.pitches[0] + at;
        for (int64_t tap = 0; tap < across.count; ++tap) {
          const uint8_t* source = pixels + (across.first + tap * w.dilations[1]) * w.pitches[1];
          greatest = hn::Max(greatest, codes::loadBytes(kBytes, source, w.end - source));
        }
      }
      codes::storeBytes(kBytes, result + at, greatest, w.channels - at);
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
