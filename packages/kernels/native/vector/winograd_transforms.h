#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "activator.h"
#include "tensorport/kernels/simd.h"
#include "winograd_scheme.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// Where the inputs of a tile lie along one axis.
template <typename Axis>
struct TileInputs {
  int64_t offsets[Axis::kInputs];
  uint32_t outside = 0;  ///< A bit for each that is padding.
  uintptr_t ahead;       ///< The bytes to the inputs of the next tile but one.

  HWY_INLINE TileInputs(const TiledAxis& axis, int64_t place, int64_t piece = 0)
      : ahead(axis.pitch * sizeof(float) * 2 * Axis::kScheme.outputs * Axis::kScheme.stride) {
    const int64_t first = (place * Axis::kScheme.stride) - axis.before;
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < Axis::kInputs; ++at) {
      const int64_t position = first + (((piece * Axis::kScheme.taps) + at) * axis.dilation);
      const bool isInside = position >= 0 && position < axis.length;
      offsets[at] = (isInside ? position : 0) * axis.pitch;
      outside |= (isInside ? 0U : 1U) << at;
    }
  }
};

/// The transforms of a scheme, from those of its two axes.
template <typename Down, typename Across>
class Transforms {
 public:
  static HWY_FLATTEN void inputs(const Tiling& given, Range tiles, Points points) {
    // A copy, which no store could change.
    const Tiling tiling = given;
    const Filtering& filtering = *tiling.filtering;
    // Without pieces, the groups lie side by side as they do in x.
    const int64_t runCount = tiling.pieceCount > 1 ? filtering.groupCount : 1;
    const int64_t channelCount = tiling.channelCount * filtering.groupCount / runCount;
    tiling.forEach(tiles, [&](int64_t index, const Tiling::Corner& corner) {
      const float* x = filtering.sliding.x.as<float>() + (corner.image * tiling.imagePitch);
      const TileInputs<Down> down(tiling.down, corner.line);
      for (int64_t run = 0, piece = 0; run < runCount * tiling.pieceCount; ++run) {
        const TileInputs<Across> across(tiling.across, corner.place, piece);
        const Points own = points.from(0, (index * tiling.tileStride) + (run * channelCount));
        const bool isInside = (down.outside | across.outside) == 0;
        int64_t at = 0;
        for (; isInside && at + kLaneCount <= channelCount; at += kLaneCount) {
          inputVector<true>(x + at, down, across, kLaneCount, own.from(0, at));
        }
        for (; at < channelCount; at += kLaneCount) {
          inputVector<false>(x + at, down, across, channelCount - at, own.from(0, at));
        }
        if (++piece == tiling.pieceCount) {
          piece = 0;
          x += channelCount;
        }
      }
    });
  }

  static HWY_FLATTEN void weights(const Tiling& tiling, const Columns& panel, int64_t pointDown,
                                  Range depth, Points points) {
    const int64_t sole = soleLineOf(pointDown);
    for (int64_t first = depth.begin; first < depth.end;) {
      const int64_t piece = first / tiling.channelCount;
      const int64_t channel = first % tiling.channelCount;
      const int64_t count = std::min(tiling.channelCount - channel, depth.end - first);
      const int64_t tapCount = std::min(kAcross.taps, tiling.across.size - (piece * kAcross.taps));
      const int64_t step = (piece * kAcross.taps * tiling.channelCount) + channel;
      const bool isWhole = tapCount == kAcross.taps && panel.columnCount == panel.width;
      const auto whole = sole < 0 ? &weightSteps<true, kDown.taps> : &weightSteps<true, 1>;
      const auto ragged = &weightSteps<false, kDown.taps>;
      (isWhole ? whole : ragged)(tiling, panel, pointDown, {step, step + count}, tapCount,
                                 points.from(0, (first - depth.begin) * panel.width));
      first += count;
    }
  }

  static HWY_FLATTEN bool sums(const Tiling& givenTiling, const Columns& givenPanel, Range tiles,
                               Points points) {
    const Tiling tiling = givenTiling;
    const Columns panel = givenPanel;
    const Filtering filtering = *tiling.filtering;
    const Activator activate(filtering.finish.activation);
    const int64_t placeStep = tiling.across.dilation * filtering.columnCount;
    const uintptr_t ahead = filtering.columnCount * sizeof(float) * 2 * kAcross.outputs;
    Ints largest = hn::Zero(kInts);
    tiling.forEach(tiles, [&](int64_t index, const Tiling::Corner& corner) {
      for (int64_t at = 0; at < panel.columnCount; at += kLaneCount) {
        Floats lines[kDown.outputs][kAcross.points];
        sumsDown(points.from(0, (index * panel.width) + at), lines);
        const int64_t column = panel.column + at;
        const int64_t count = panel.columnCount - at;
        const Floats bias = loadSome(filtering.finish.bias + column, count);
        int64_t line = corner.line;
        for (int64_t row = 0; row < kDown.outputs && line < tiling.down.places; ++row) {
          Floats y[kAcross.outputs];
          Across::outputs(&lines[row][0], &y[0]);
          int64_t offset =
              (tiling.rowOf(corner.image, line, corner.place) * filtering.columnCount) + column;
          TENSORPORT_UNROLL(8)
          for (int64_t place = 0; place < kAcross.outputs; ++place, offset += placeStep) {
            if (corner.place + (place * tiling.across.dilation) < tiling.across.places) {
              largest = hn::Max(largest, hn::BitCast(kInts, hn::Abs(y[place])));
              Floats sum = y[place] + bias;
              prefetch<Cache::kL2>(reinterpret_cast<uintptr_t>(filtering.result + offset) + ahead);
              if (filtering.residual != nullptr) {
                prefetch<Cache::kL2>(reinterpret_cast<uintptr_t>(filtering.residual + offset) +
                                     ahead);
                sum += loadSome(filtering.residual + offset, count);
              }
              storeSome(filtering.result + offset, activate(sum), count);
            }
          }
          line += tiling.down.dilation;
        }
      }
    });
    // As integers, the bits of NaN are greater than those of any number.
    return hn::AllTrue(kInts, largest < hn::Set(kInts, std::bit_cast<int32_t>(0x1p24F)));
  }

 private:
  static constexpr AxisScheme kDown = Down::kScheme;
  static constexpr AxisScheme kAcross = Across::kScheme;

  template <bool kIsWhole>
  static HWY_INLINE void inputVector(const float* x, const TileInputs<Down>& down,
                                     const TileInputs<Across>& across, int64_t count,
                                     Points points) {
    Floats lines[Down::kInputs][kAcross.points];
    for (int64_t line = 0; line < Down::kInputs; ++line) {
      const uint32_t outside = ((down.outside >> line) & 1U) != 0 ? ~0U : across.outside;
      Floats elements[Across::kInputs];
      TENSORPORT_UNROLL(16)
      for (int64_t at = 0; at < Across::kInputs; ++at) {
        const float* source = x + down.offsets[line] + across.offsets[at];
        if (at >= Across::kInputs - (kAcross.outputs * kAcross.stride)) {
          prefetch<Cache::kL2>(reinterpret_cast<uintptr_t>(source) + across.ahead);
        }
        elements[at] = kIsWhole                      ? load(source)
                       : ((outside >> at) & 1U) != 0 ? zeros()
                                                     : loadSome(source, count);
      }
      Across::inputs(&elements[0], &lines[line][0]);
    }
    for (int64_t at = 0; at < kAcross.points; ++at) {
      Floats elements[Down::kInputs];
      Floats transformed[kDown.points];
      TENSORPORT_UNROLL(16)
      for (int64_t line = 0; line < Down::kInputs; ++line) {
        elements[line] = lines[line][at];
      }
      Down::inputs(&elements[0], &transformed[0]);
      TENSORPORT_UNROLL(16)
      for (int64_t point = 0; point < kDown.points; ++point) {
        store(points[(point * kAcross.points) + at], transformed[point]);
      }
    }
  }

  /// The line of the kernel that a point down takes as it is, or -1 if it mixes several.
  static constexpr int64_t soleLineOf(int64_t pointDown) {
    int64_t sole = -1;
    int64_t count = 0;
    for (int64_t line = 0; line < kDown.taps; ++line) {
      if (Down::share(pointDown, line) != 0) {
        sole = line;
        ++count;
      }
    }
    return count == 1 ? sole : -1;
  }

  template <bool kIsWhole, int64_t kLines>
  static HWY_NOINLINE HWY_FLATTEN void weightSteps(const Tiling& tiling, Columns panel,
                                                   int64_t pointDown, Range steps, int64_t tapCount,
                                                   Points points) {
    const int64_t stepStride = tiling.filtering->stepStride;
    const int64_t tapStride = tiling.channelCount * stepStride;
    const int64_t lineStride = tiling.across.size * tapStride;
    panel.weights += kLines == 1 ? soleLineOf(pointDown) * lineStride : 0;
    Floats shares[kDown.taps];
    TENSORPORT_UNROLL(4)
    for (int64_t line = 0; line < kDown.taps; ++line) {
      shares[line] = splat(Down::share(pointDown, line));
    }
    for (int64_t step = steps.begin; step < steps.end; ++step) {
      for (int64_t at = 0; at < panel.width; at += kLaneCount, points.data += kLaneCount) {
        const int64_t count = kIsWhole ? kLaneCount : std::max<int64_t>(panel.columnCount - at, 0);
        Floats taps[kAcross.taps];
        TENSORPORT_UNROLL(8)
        for (int64_t tap = 0; tap < kAcross.taps; ++tap) {
          taps[tap] = zeros();
          TENSORPORT_UNROLL(4)
          for (int64_t line = 0; line < kLines; ++line) {
            if (kIsWhole || (tap < tapCount && count > 0)) {
              const float* source = panel.weights + (step * stepStride) + at + (tap * tapStride) +
                                    (line * lineStride);
              const Floats weight = loadSome(source, count);
              taps[tap] = kLines == 1 ? weight : hn::MulAdd(shares[line], weight, taps[tap]);
            }
          }
        }
        Floats transformed[kAcross.points];
        Across::weights(&taps[0], &transformed[0]);
        TENSORPORT_UNROLL(16)
        for (int64_t point = 0; point < kAcross.points; ++point) {
          store(points[point], transformed[point]);
        }
      }
    }
  }

  static HWY_INLINE void sumsDown(Points points, Floats (&lines)[kDown.outputs][kAcross.points]) {
    TENSORPORT_UNROLL(16)
    for (int64_t at = 0; at < kAcross.points; ++at) {
      Floats sums[kDown.points];
      Floats transformed[kDown.outputs];
      TENSORPORT_UNROLL(16)
      for (int64_t point = 0; point < kDown.points; ++point) {
        sums[point] = load(points[(point * kAcross.points) + at]);
      }
      Down::outputs(&sums[0], &transformed[0]);
      TENSORPORT_UNROLL(8)
      for (int64_t line = 0; line < kDown.outputs; ++line) {
        lines[line][at] = transformed[line];
      }
    }
  }
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
