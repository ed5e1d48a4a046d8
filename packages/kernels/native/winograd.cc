#include "tensorport/kernels/winograd.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tasks.h"
#include "tensorport/kernels/array.h"
#include "tiling.h"
#include "vector/winograd_scheme.h"

namespace tensorport::kernels {
namespace {

constexpr int64_t kFloatBytes = sizeof(float);

/// Transformed weights are kept whole if they fit in the L2 cache, or in L3 and serve many tiles.
constexpr int64_t kFewWeights = 160 << 10;
constexpr int64_t kMostKeptWeights = 1536 << 10;
constexpr int64_t kManyTiles = 144;

/// The tiles of a task that has all the weights, and the fewest when threads need more tasks.
constexpr int64_t kBlockTiles = 24;
constexpr int64_t kLeastBlockTiles = 6;

/// The tiles of a task that transforms its own weights.
constexpr int64_t kPassTiles = 72;

/// The transformed inputs and sums that all threads share at a time, in floats.
constexpr int64_t kRoundFloats = int64_t{1} << 20;

/// The weights that are transformed at a time for each point. With few tiles the transform takes
/// most of the time, and a smaller chunk keeps its source in the L1 cache.
constexpr int64_t kChunkWeights = 4096;
constexpr int64_t kSmallChunkWeights = 1024;
constexpr int64_t kFewTiles = 12;

constexpr int64_t kTasksPerThread = 3;

/// Shares out a convolution. It borrows its arguments.
class WinogradPlan {
 public:
  WinogradPlan(const WinogradScheme& scheme, const Filtering& filtering)
      : scheme_(scheme),
        filtering_(filtering),
        tiling_(tilingOf(scheme, filtering)),
        groupWidth_(filtering.columnCount / filtering.groupCount),
        groupPanels_(divideRoundingUp(groupWidth_, scheme.panelWidth)),
        panelCount_(groupPanels_ * filtering.groupCount),
        width_(widthOf(groupWidth_)),
        points_(scheme.pointCount()),
        imageTiles_(tiling_.down.tileCount * tiling_.across.tileCount),
        tileCount_(imageTiles_ * filtering.sliding.places[0]) {}

  [[nodiscard]] int64_t sharedBytes() const {
    const int64_t floats =
        keepsWeights() ? panelCount_ * weightStride()
                       : inputStride(roundTiles()) + (panelCount_ * sumStride(roundTiles()));
    return points_ * floats * kFloatBytes;
  }

  [[nodiscard]] int64_t slotBytes() const {
    return kFloatBytes * (keepsWeights()
                              ? points_ * (inputStride(kBlockTiles) + sumStride(kBlockTiles))
                              : scheme_.across.points * strideOf(kChunkWeights));
  }

  bool run(Threads& threads, std::span<std::byte> scratch) {
    const int64_t threadCount = threads.countFor(workOf(tileCount_, points_ * panelCount_));
    const ScratchSlots slots(scratch.subspan(sharedBytes()), slotBytes(), threadCount);
    const Crew crew = {threads, threadCount, slots, reinterpret_cast<float*>(scratch.data())};
    if (keepsWeights()) {
      runBlocks(crew);
    } else {
      const int64_t count = divideRoundingUp(tileCount_, roundTiles());
      for (int64_t round = 0; round < count && isSound_; ++round) {
        runRound(crew, evenPart(tileCount_, count, round));
      }
    }
    return isSound_;
  }

 private:
  using Addresses = std::array<uintptr_t, WinogradScheme::kMostPoints>;

  struct Crew {
    Threads& threads;
    int64_t count;
    const ScratchSlots& slots;
    float* shared;

    /// Into how many parts `most` are cut, for `others` tasks each.
    [[nodiscard]] int64_t partsFor(int64_t others, int64_t least, int64_t most) const {
      const int64_t wanted = count > 1 ? divideRoundingUp(count * kTasksPerThread, others) : 1;
      return std::max(std::min(wanted, most), least);
    }

    template <typename Body>
    void forEach(int64_t taskCount, const Body& body) const {
      threads.parallelFor(count, taskCount, [&](int64_t task, int64_t /*next*/) {
        slots.lend([&](std::byte* slot) { body(task, reinterpret_cast<float*>(slot)); });
      });
    }
  };

  /// An odd number of cache lines, so that the points do not compete for places in the cache.
  static int64_t strideOf(int64_t floats) {
    constexpr int64_t kLineFloats = 16;
    return (divideRoundingUp(floats, kLineFloats) | 1) * kLineFloats;
  }

  [[nodiscard]] int64_t inputStride(int64_t tiles) const {
    return strideOf(tiles * tiling_.tileStride);
  }
  [[nodiscard]] int64_t sumStride(int64_t tiles) const { return strideOf(tiles * width_); }
  [[nodiscard]] int64_t weightStride() const { return strideOf(tiling_.depth() * width_); }

  [[nodiscard]] int64_t widthOf(int64_t columnCount) const {
    return std::min(divideRoundingUp(columnCount, scheme_.laneCount) * scheme_.laneCount,
                    scheme_.panelWidth);
  }

  /// The two ways add in different orders, so neither the batch nor the threads may decide.
  [[nodiscard]] bool keepsWeights() const {
    return panelCount_ <= (imageTiles_ >= kManyTiles ? kMostKeptWeights : kFewWeights) /
                              (points_ * weightStride());
  }

  [[nodiscard]] int64_t roundTiles() const {
    const int64_t tileFloats = points_ * (tiling_.tileStride + (panelCount_ * width_));
    return std::min(tileCount_, std::max(kRoundFloats / tileFloats, kPassTiles));
  }

  [[nodiscard]] double workOf(int64_t tiles, int64_t products) const {
    return scheme_.cost * static_cast<double>(tiles) * static_cast<double>(products) *
           static_cast<double>(tiling_.depth() * width_);
  }

  [[nodiscard]] Columns panelAt(int64_t index) const {
    const int64_t group = index / groupPanels_;
    const int64_t own = index % groupPanels_ * scheme_.panelWidth;
    const int64_t column = (group * groupWidth_) + own;
    const int64_t count = std::min(scheme_.panelWidth, groupWidth_ - own);
    const int64_t offset = filtering_.panelStride != 0 ? index * filtering_.panelStride : column;
    return {filtering_.weights + offset, column, count, widthOf(count), group * tiling_.depth()};
  }

  /// Transforms all the weights, and then each task takes a few tiles from start to end.
  void runBlocks(const Crew& crew) {
    const auto weightsOf = [&](int64_t panel) {
      return Points{crew.shared, weightStride()}.from(panel * points_, 0);
    };
    const int64_t lines = scheme_.down.points;
    crew.forEach(panelCount_ * lines, [&](int64_t task, float* /*slot*/) {
      scheme_.transformWeights(
          tiling_, panelAt(task / lines), task % lines, {0, tiling_.depth()},
          weightsOf(task / lines).from(task % lines * scheme_.across.points, 0));
    });
    const int64_t blockCount =
        crew.partsFor(1, divideRoundingUp(tileCount_, kBlockTiles), tileCount_ / kLeastBlockTiles);
    crew.forEach(blockCount, [&](int64_t block, float* slot) {
      const Range tiles = evenPart(tileCount_, blockCount, block);
      const Points inputs = {slot, inputStride(tiles.size())};
      const Points sums = {inputs[points_], sumStride(tiles.size())};
      scheme_.transformInputs(tiling_, tiles, inputs);
      for (int64_t index = 0; index < panelCount_; ++index) {
        const Columns panel = panelAt(index);
        Addresses upcoming;
        for (int64_t point = 0; point < points_; ++point) {
          upcoming[point] = reinterpret_cast<uintptr_t>(weightsOf(index)[point + 1]);
        }
        scheme_.multiply({inputs.from(0, panel.firstDepth), weightsOf(index), sums, points_,
                          tiles.size(), tiling_.tileStride, tiling_.depth(), panel.width, true,
                          upcoming.data(), weightStride() * kFloatBytes});
        finish(panel, tiles, sums);
      }
      applyTail(tiles);
    });
  }

  /// Transforms the inputs of some tiles, and then each task transforms the weights that it needs,
  /// a few at a time.
  void runRound(const Crew& crew, Range tiles) {
    const Points inputs = {crew.shared, inputStride(tiles.size())};
    const auto sumsOf = [&](int64_t index, const Columns& panel, Range own) {
      return Points{inputs[points_], sumStride(tiles.size())}.from(index * points_,
                                                                   own.begin * panel.width);
    };
    const auto among = [&](Range own) {
      return Range{tiles.begin + own.begin, tiles.begin + own.end};
    };
    const int64_t passes = divideRoundingUp(tiles.size(), kPassTiles);
    const int64_t blockCount = crew.partsFor(1, passes, tiles.size());
    crew.forEach(blockCount, [&](int64_t block, float* /*slot*/) {
      const Range own = evenPart(tiles.size(), blockCount, block);
      scheme_.transformInputs(tiling_, among(own), inputs.from(0, own.begin * tiling_.tileStride));
    });

    const int64_t lines = scheme_.down.points;
    const double lineWork = workOf(divideRoundingUp(tiles.size(), passes), scheme_.across.points);
    const int64_t lineParts =
        crew.partsFor(panelCount_ * passes,
                      divideRoundingUp(lines, countWithin(kMostTaskWork, lineWork, lines)), lines);
    const int64_t tileParts =
        crew.partsFor(panelCount_ * lineParts, passes, tiles.size() / kBlockTiles);
    crew.forEach(panelCount_ * tileParts * lineParts, [&](int64_t task, float* slot) {
      const int64_t index = task / lineParts / tileParts;
      const Range own = evenPart(tiles.size(), tileParts, task / lineParts % tileParts);
      const Columns panel = panelAt(index);
      multiplyLines(panel, evenPart(lines, lineParts, task % lineParts), own.size(),
                    inputs.from(0, (own.begin * tiling_.tileStride) + panel.firstDepth),
                    sumsOf(index, panel, own), slot);
    });

    crew.forEach(blockCount, [&](int64_t block, float* /*slot*/) {
      const Range own = evenPart(tiles.size(), blockCount, block);
      for (int64_t index = 0; index < panelCount_; ++index) {
        const Columns panel = panelAt(index);
        finish(panel, among(own), sumsOf(index, panel, own));
      }
      applyTail(among(own));
    });
  }

  /// The sums of the points in some lines down.
  void multiplyLines(const Columns& panel, Range lines, int64_t tileCount, Points inputs,
                     Points sums, float* slot) const {
    const int64_t across = scheme_.across.points;
    const int64_t chunkWeights = imageTiles_ < kFewTiles ? kSmallChunkWeights : kChunkWeights;
    const int64_t chunkCount = divideRoundingUp(tiling_.depth(), chunkWeights / panel.width);
    const Points weights = {slot, strideOf(chunkWeights)};
    for (int64_t chunk = 0; chunk < chunkCount; ++chunk) {
      const Range depth = evenPart(tiling_.depth(), chunkCount, chunk);
      Addresses upcoming;
      const int64_t upcomingBytes = listUpcoming(panel, depth, lines.size() * across, upcoming);
      for (int64_t line = lines.begin; line < lines.end; ++line) {
        scheme_.transformWeights(tiling_, panel, line, depth, weights);
        scheme_.multiply({inputs.from(line * across, depth.begin), weights,
                          sums.from(line * across, 0), across, tileCount, tiling_.tileStride,
                          depth.size(), panel.width, chunk == 0,
                          &upcoming[(line - lines.begin) * across], upcomingBytes});
      }
    }
  }

  /// Cuts the packed weights that follow a chunk into `count` runs, and gives the bytes of each.
  int64_t listUpcoming(const Columns& panel, Range depth, int64_t count, Addresses& runs) const {
    const int64_t channelCount = tiling_.channelCount;
    const int64_t stepBytes = filtering_.stepStride * kFloatBytes;
    const int64_t first = depth.end < tiling_.depth()
                              ? ((depth.end / channelCount * scheme_.across.taps * channelCount) +
                                 (depth.end % channelCount)) *
                                    stepBytes
                              : filtering_.panelStride * kFloatBytes;
    const int64_t runsPerTap =
        std::max<int64_t>(count / (scheme_.down.taps * scheme_.across.taps), 1);
    const int64_t bytes = divideRoundingUp(depth.size() * stepBytes, runsPerTap);
    uintptr_t tap = reinterpret_cast<uintptr_t>(panel.weights) + first;
    for (int64_t at = 0; at < count; tap += channelCount * stepBytes) {
      for (int64_t run = 0; run < runsPerTap && at < count; ++run) {
        runs[at++] = tap + (run * bytes);
      }
    }
    return filtering_.panelStride != 0 ? bytes : 0;
  }

  void finish(const Columns& panel, Range tiles, Points sums) {
    if (!scheme_.transformSums(tiling_, panel, tiles, sums)) {
      isSound_ = false;
    }
  }

  /// It joins the rows of the result that follow each other.
  void applyTail(Range tiles) const {
    if (filtering_.tail == nullptr) {
      return;
    }
    const TiledAxis& down = tiling_.down;
    const TiledAxis& across = tiling_.across;
    Patch patch = {0, 0, 0, filtering_.columnCount};
    for (int64_t below = 0; below < down.outputs * down.dilation; below += down.dilation) {
      tiling_.forEach(tiles, [&](int64_t /*index*/, const Tiling::Corner& corner) {
        const int64_t line = corner.line + below;
        const int64_t end =
            std::min(corner.place + (across.outputs * across.dilation), across.places);
        for (int64_t at = corner.place; line < down.places && at < end; at += across.dilation) {
          const int64_t row = tiling_.rowOf(corner.image, line, at);
          if (row != patch.row + patch.rowCount) {
            filtering_.tail->apply(patch);
            patch.row = row;
            patch.rowCount = 0;
          }
          ++patch.rowCount;
        }
      });
    }
    filtering_.tail->apply(patch);
  }

  const WinogradScheme& scheme_;
  const Filtering& filtering_;
  Tiling tiling_;
  int64_t groupWidth_;
  int64_t groupPanels_;
  int64_t panelCount_;
  int64_t width_;  ///< Of the widest panel.
  int64_t points_;
  int64_t imageTiles_;
  int64_t tileCount_;
  std::atomic<bool> isSound_ = true;
};

}  // namespace

int64_t scratchBytesFor(const WinogradScheme& scheme, const Filtering& filtering,
                        int64_t threadCount) {
  const WinogradPlan plan(scheme, filtering);
  return plan.sharedBytes() +
         ScratchSlots::bytesFor(static_cast<double>(plan.slotBytes()), threadCount);
}

bool filter(const WinogradScheme& scheme, const Filtering& filtering, Threads& threads,
            std::span<std::byte> scratch) {
  return WinogradPlan(scheme, filtering).run(threads, scratch);
}

}  // namespace tensorport::kernels
