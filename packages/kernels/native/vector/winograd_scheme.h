#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "../tasks.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/winograd.h"

// The result is cut into tiles. The inputs of a tile and the weights are each transformed into
// points, each point is a matrix product of its own, and the tile is a transform of their sums.
// Offsets and strides are in floats.

namespace tensorport::kernels {

/// How a scheme treats one axis.
struct AxisScheme {
  int64_t outputs;
  int64_t taps;
  int64_t stride;
  int64_t points;
};

/// The tiles along one axis. With a dilation, so many are interleaved.
struct TiledAxis {
  int64_t length;  ///< Of x, as far as any window reaches.
  int64_t pitch;
  int64_t places;
  int64_t size;
  int64_t dilation;
  int64_t before;
  int64_t outputs;
  int64_t tileCount;

  [[nodiscard]] int64_t firstPlaceOf(int64_t tile) const {
    return dilation == 1 ? tile * outputs
                         : (tile / dilation * dilation * outputs) + (tile % dilation);
  }
};

/// A convolution as a scheme sees it. One with a single axis has one line down.
struct Tiling {
  struct Corner {
    int64_t image;
    int64_t line;
    int64_t place;
  };

  const Filtering* filtering;
  TiledAxis down;
  TiledAxis across;
  int64_t imagePitch;
  int64_t channelCount;  ///< Of one group.
  /// A longer kernel is cut across into pieces of the scheme's taps, which count as more channels.
  int64_t pieceCount;
  int64_t tileStride;  ///< Of the transformed inputs.

  [[nodiscard]] int64_t depth() const { return channelCount * pieceCount; }

  /// Calls `visit(index, corner)`, with an index from 0, and the first output of the tile.
  template <typename Visit>
  void forEach(Range tiles, const Visit& visit) const {
    for (int64_t tile = tiles.begin; tile < tiles.end;) {
      const int64_t band = tile / across.tileCount;
      const int64_t first = band * across.tileCount;
      Corner corner = {band / down.tileCount, down.firstPlaceOf(band % down.tileCount), 0};
      for (; tile < std::min(tiles.end, first + across.tileCount); ++tile) {
        corner.place = across.firstPlaceOf(tile - first);
        visit(tile - tiles.begin, corner);
      }
    }
  }

  [[nodiscard]] int64_t rowOf(int64_t image, int64_t line, int64_t place) const {
    return (((image * down.places) + line) * across.places) + place;
  }
};

/// Some columns of one group.
struct Columns {
  const float* weights;
  int64_t column;
  int64_t columnCount;
  int64_t width;       ///< Of its transformed weights and its sums, in whole vectors.
  int64_t firstDepth;  ///< Where its group begins in a tile's transformed inputs.
};

/// A matrix for each point.
struct Points {
  float* data;
  int64_t stride;

  [[nodiscard]] float* operator[](int64_t point) const { return data + (point * stride); }
  [[nodiscard]] Points from(int64_t point, int64_t offset) const {
    return {(*this)[point] + offset, stride};
  }
};

/// At each of some points, `[tileCount, depth]` times `[depth, width]`.
struct PointProducts {
  Points inputs;
  Points weights;
  Points sums;
  int64_t pointCount;
  int64_t tileCount;
  int64_t tileStride;
  int64_t depth;
  int64_t width;
  bool isFirst;  ///< False to add to the sums.
  /// For each point, where so many bytes lie that are soon read. They are only prefetched.
  const uintptr_t* upcoming;
  int64_t upcomingBytes;
};

/// The routines of one scheme and instruction set.
struct WinogradScheme {
  static constexpr int64_t kMostPoints = 49;

  AxisScheme down;
  AxisScheme across;
  int64_t laneCount;
  int64_t panelWidth;
  double cost;  ///< As a `Routine`'s.
  /// It may write up to a vector past each tile's channels.
  void (*transformInputs)(const Tiling& tiling, Range tiles, Points inputs);
  /// Gives the points across of one point down, for a part of the depth.
  void (*transformWeights)(const Tiling& tiling, const Columns& panel, int64_t pointDown,
                           Range depth, Points weights);
  void (*multiply)(const PointProducts& products);
  /// Writes the finished result, and gives false if a sum is too large.
  bool (*transformSums)(const Tiling& tiling, const Columns& panel, Range tiles, Points sums);

  [[nodiscard]] int64_t pointCount() const { return down.points * across.points; }
};

TENSORPORT_DECLARE_FOR_EACH_SET(extern const std::array<WinogradScheme, 6> kWinogradSchemes;)

}  // namespace tensorport::kernels
