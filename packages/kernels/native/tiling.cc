#include "tiling.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/array.h"

namespace tensorport::kernels {
namespace {

/// With fewer, the transforms take longer than they save.
constexpr int64_t kLeastChannels = 8;

/// These keep a task short, and all offsets within int64.
constexpr int64_t kMostDepth = 4096;
constexpr int64_t kMostSpread = 256;

/// The time of a point of one vector, where a vector's multiplication takes 1.
constexpr double kWeightCost = 4;

/// Inputs and sums wait for the cache, so theirs is for each lane.
constexpr double kLaneCost = 0.7;

/// A scheme must take less than this share of the direct sums' time.
constexpr double kLargestShare = 0.82;

bool canBeTiled(const Filtering& filtering) {
  const Sliding& sliding = filtering.sliding;
  if (sliding.rank() < 2 || sliding.rank() > 3 || sliding.sizes.back() < 3) {
    return false;
  }
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    if (sliding.places[axis] < 1 || std::max({sliding.sizes[axis], sliding.strides[axis],
                                              sliding.dilations[axis]}) > kMostSpread) {
      return false;
    }
  }
  return sliding.sizes[0] == 1 && sliding.strides[0] == 1 &&
         sliding.places[0] <= sliding.x.shape[0] &&
         (sliding.before.empty() || sliding.before[0] == 0) && sliding.x.count() > 0 &&
         sliding.x.shape.back() / filtering.groupCount >= kLeastChannels &&
         filtering.columnCount > 0;
}

bool fits(const WinogradScheme& scheme, const Filtering& filtering) {
  const Sliding& sliding = filtering.sliding;
  const auto moves = [&](size_t axis, const AxisScheme& own) {
    return sliding.strides[axis] == own.stride && (own.stride == 1 || sliding.dilations[axis] == 1);
  };
  const size_t across = sliding.rank() - 1;
  const bool mayBeCut = scheme.down.taps == 1 && scheme.across.stride == 1;
  return moves(across, scheme.across) && moves(across - 1, scheme.down) &&
         sliding.sizes[across - 1] == scheme.down.taps &&
         (sliding.sizes[across] == scheme.across.taps || mayBeCut);
}

TiledAxis tiledAxisOf(const Sliding& sliding, size_t axis, const AxisScheme& scheme) {
  const int64_t places = sliding.places[axis];
  const int64_t size = sliding.sizes[axis];
  const int64_t dilation = size > 1 ? sliding.dilations[axis] : 1;
  const int64_t before = sliding.before.empty() ? 0 : sliding.before[axis];
  const int64_t reach = ((places - 1) * scheme.stride) + ((size - 1) * dilation) + 1 - before;
  const int64_t span = scheme.outputs * dilation;
  return {.length = std::min(sliding.x.shape[axis], reach),
          .pitch = sliding.pitchOf(axis) / sliding.width,
          .places = places,
          .size = size,
          .dilation = dilation,
          .before = before,
          .outputs = scheme.outputs,
          .tileCount = (places / span * dilation) + std::min(places % span, dilation)};
}

/// The scheme's time for one image, over that of the direct sums.
double shareOf(const WinogradScheme& scheme, const Tiling& tiling) {
  const auto real = [](int64_t number) { return static_cast<double>(number); };
  const auto vectorsOf = [&](int64_t count) {
    return real(divideRoundingUp(count, scheme.laneCount));
  };
  const double columns = vectorsOf(tiling.filtering->columnCount / tiling.filtering->groupCount);
  const double weights = real(tiling.depth()) * columns;
  const double moved = columns + (vectorsOf(tiling.channelCount) * real(tiling.pieceCount));
  const double perTile = weights + (kLaneCost * real(scheme.laneCount) * moved);
  const double tiles = real(tiling.down.tileCount) * real(tiling.across.tileCount);
  const double direct = real(tiling.down.places * tiling.across.places) * columns *
                        real(tiling.down.size * tiling.across.size * tiling.channelCount);
  return real(scheme.pointCount()) * ((tiles * perTile) + (kWeightCost * weights)) / direct;
}

}  // namespace

Tiling tilingOf(const WinogradScheme& scheme, const Filtering& filtering) {
  constexpr TiledAxis kOneLine = {1, 0, 1, 1, 1, 0, 1, 1};
  constexpr int64_t kLineFloats = 16;
  const Sliding& sliding = filtering.sliding;
  const int64_t pieceCount = divideRoundingUp(sliding.sizes.back(), scheme.across.taps);
  const int64_t channelCount = sliding.x.shape.back();
  // The last piece's last vector may reach past it.
  const int64_t lineCount =
      divideRoundingUp(pieceCount * channelCount, kLineFloats) + (pieceCount > 1 ? 1 : 0);
  return {.filtering = &filtering,
          .down = sliding.rank() == 3 ? tiledAxisOf(sliding, 1, scheme.down) : kOneLine,
          .across = tiledAxisOf(sliding, sliding.rank() - 1, scheme.across),
          .imagePitch = sliding.pitchOf(0) / sliding.width,
          .channelCount = channelCount / filtering.groupCount,
          .pieceCount = pieceCount,
          // Tiles that are a power of two apart would compete for the same places in the cache.
          .tileStride = (lineCount + (lineCount % 16 == 0 ? 1 : 0)) * kLineFloats};
}

const WinogradScheme* chooseScheme(InstructionSet set, const Filtering& filtering) {
  if (!canBeTiled(filtering)) {
    return nullptr;
  }
  const WinogradScheme* best = nullptr;
  double leastShare = kLargestShare;
  for (const WinogradScheme& scheme : TENSORPORT_FOR_SET(set, kWinogradSchemes)) {
    if (!fits(scheme, filtering)) {
      continue;
    }
    const Tiling tiling = tilingOf(scheme, filtering);
    const double share = tiling.tileStride <= kMostDepth ? shareOf(scheme, tiling) : 1;
    if (share < leastShare) {
      best = &scheme;
      leastShare = share;
    }
  }
  return best;
}

}  // namespace tensorport::kernels
