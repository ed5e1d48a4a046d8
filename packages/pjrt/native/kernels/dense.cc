#include "dense.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "call.h"
#include "parallel.h"
#include "routines.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {
namespace {

/// A block's share of x (396 KB at most), a slice of weights and the slice that is being
/// prefetched (192 KB each at most) fit together in 1 MB of L2 cache.
constexpr int64_t kMaxSliceDepth = 768;
constexpr int64_t kMaxBlockRows = 132;
constexpr int64_t kMaxBlockColumns = 256;

/// With fewer rows than this, a block takes longer to fetch its weights than to use them.
constexpr int64_t kMinBlockRows = 48;

/// Enough that a thread that starts late or runs slowly keeps the others waiting only briefly.
constexpr int64_t kBlocksPerThread = 6;

/// Fetching a weight takes about as long as multiplying it this many times.
constexpr int64_t kWorkPerWeight = 8;

struct Range {
  int64_t begin;
  int64_t end;

  [[nodiscard]] int64_t size() const { return end - begin; }
};

/// Part number `index` when `total` items are cut into `partCount` parts of nearly equal size.
Range evenPart(int64_t total, int64_t partCount, int64_t index) {
  const int64_t size = total / partCount;
  const int64_t extra = total % partCount;
  const int64_t begin = (index * size) + std::min(index, extra);
  return {.begin = begin, .end = begin + size + (index < extra ? 1 : 0)};
}

/// The share of the depth that one slice takes: some whole runs, or a piece of one.
struct DepthPart {
  std::vector<int64_t> taps;
  int64_t runLength;
  int64_t firstStep;
};

/// An empty sum still has one part, which writes the bias.
std::vector<DepthPart> cutDepth(const DenseProduct& product) {
  const auto tapCount = static_cast<int64_t>(product.taps.size());
  const int64_t length = std::max<int64_t>(product.runLength, 1);
  const int64_t groupCount =
      divideRoundingUp(tapCount, std::max<int64_t>(kMaxSliceDepth / length, 1));
  const int64_t pieceCount = divideRoundingUp(length, kMaxSliceDepth);
  std::vector<DepthPart> parts;
  for (int64_t part = 0; part < groupCount * pieceCount; ++part) {
    const Range group = evenPart(tapCount, groupCount, part / pieceCount);
    const Range piece = evenPart(product.runLength, pieceCount, part % pieceCount);
    std::vector<int64_t> taps(product.taps.begin() + group.begin, product.taps.begin() + group.end);
    for (int64_t& tap : taps) {
      tap += piece.begin;
    }
    parts.push_back(
        {std::move(taps), piece.size(), (group.begin * product.runLength) + piece.begin});
  }
  return parts;
}

/// Cuts a product's result into blocks, each a task for one thread, and a block's work into slices
/// that fit the cache. It borrows its arguments and never changes, so threads may share it.
class DensePlan {
 public:
  DensePlan(const DenseRoutine& routine, const DenseProduct& product, int64_t threadCount)
      : routine_(routine),
        product_(product),
        depthParts_(cutDepth(product)),
        stepCount_(std::ssize(product.taps) * product.runLength),
        rowCount_(std::ssize(product.rows)),
        panelCount_(divideRoundingUp(product.columnCount, routine.panelWidth)),
        rowParts_(divideRoundingUp(rowCount_, kMaxBlockRows)),
        columnParts_(divideRoundingUp(product.columnCount, kMaxBlockColumns)) {
    if (threadCount > 1) {
      splitInto(threadCount * kBlocksPerThread);
    }
  }

  [[nodiscard]] int64_t blockCount() const { return rowParts_ * columnParts_; }

  /// Depth is the outer loop, so that one piece of x stays in the cache for all the panels.
  void computeBlock(int64_t block, int64_t nextBlock) const {
    const Range rows = evenPart(rowCount_, rowParts_, block / columnParts_);
    const Range panels = panelsOf(block);
    for (size_t part = 0; part < depthParts_.size(); ++part) {
      const std::byte* weightsAfterPart = part + 1 < depthParts_.size()
                                              ? weightsAt(panels.begin, part + 1)
                                              : weightsAt(panelsOf(nextBlock).begin, 0);
      for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
        const std::byte* nextWeights =
            panel + 1 < panels.end ? weightsAt(panel + 1, part) : weightsAfterPart;
        routine_.computeSlice(sliceAt(rows, panel, part, nextWeights));
      }
    }
  }

 private:
  /// Cuts columns before rows, because each cut of the rows reads all the weights once more.
  void splitInto(int64_t blockCount) {
    columnParts_ = std::clamp(divideRoundingUp(blockCount, rowParts_), columnParts_, panelCount_);
    const int64_t maxRowParts = std::max(rowCount_ / kMinBlockRows, rowParts_);
    rowParts_ = std::clamp(divideRoundingUp(blockCount, columnParts_), rowParts_, maxRowParts);
  }

  [[nodiscard]] Range panelsOf(int64_t block) const {
    return evenPart(panelCount_, columnParts_, block % columnParts_);
  }

  [[nodiscard]] const std::byte* weightsAt(int64_t panel, size_t part) const {
    const int64_t step = (panel * stepCount_) + depthParts_[part].firstStep;
    return product_.weights + (step * product_.weightStepBytes);
  }

  [[nodiscard]] DenseSlice sliceAt(Range rows, int64_t panel, size_t part,
                                   const std::byte* nextWeights) const {
    const DepthPart& depth = depthParts_[part];
    const int64_t column = panel * routine_.panelWidth;
    return {
        .x = product_.x,
        .rows = product_.rows.data() + rows.begin,
        .rowCount = rows.size(),
        .taps = depth.taps.data(),
        .tapCount = std::ssize(depth.taps),
        .runLength = depth.runLength,
        .weights = weightsAt(panel, part),
        .nextWeights = nextWeights,
        .result = product_.result,
        .resultStride = product_.columnCount,
        .column = column,
        .columnCount = std::min<int64_t>(routine_.panelWidth, product_.columnCount - column),
        .isFirst = part == 0,
        .finish = part + 1 == depthParts_.size() ? &product_.finish : nullptr,
    };
  }

  const DenseRoutine& routine_;
  const DenseProduct& product_;
  std::vector<DepthPart> depthParts_;
  int64_t stepCount_;
  int64_t rowCount_;
  int64_t panelCount_;
  int64_t rowParts_;
  int64_t columnParts_;
};

}  // namespace

void dense(const DenseRoutine& routine, const DenseProduct& product, xla::ffi::ThreadPool& pool) {
  const double work = static_cast<double>(product.rows.size() + kWorkPerWeight) *
                      static_cast<double>(product.taps.size() * product.runLength) *
                      static_cast<double>(product.columnCount);
  const int64_t threadCount = usefulThreadCount(pool, work);
  const DensePlan plan(routine, product, threadCount);
  parallelFor(pool, threadCount, plan.blockCount(),
              [&plan](int64_t block, int64_t nextBlock) { plan.computeBlock(block, nextBlock); });
}

}  // namespace tensorport::kernels
