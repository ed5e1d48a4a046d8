#include "tensorport/kernels/product.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "border.h"
#include "cache_size.h"
#include "depth_cut.h"
#include "row_list.h"
#include "tasks.h"
#include "tensorport/kernels/array.h"

namespace tensorport::kernels {
namespace {

/// A block's rows fill tiles of 6 and of 8.
constexpr int64_t kBlockRowUnit = 24;
constexpr int64_t kMaxBlockRows = 144;
constexpr int64_t kMaxBlockColumns = 256;

/// With fewer rows than this, a block takes longer to fetch its weights than to use them.
constexpr int64_t kMinBlockRows = 48;

/// Enough that a thread that starts late or runs slowly keeps the others waiting only briefly.
constexpr int64_t kBlocksPerThread = 6;

/// Fetching a weight, writing a result and starting a block each take about as long as this many
/// multiplications.
constexpr double kWorkPerWeight = 8;
constexpr double kWorkPerResult = 8;
constexpr double kWorkPerBlock = 4000;

/// Fewer columns than this take as long.
constexpr int64_t kLeastColumns = 16;

/// Each step of x, and each weight that is packed, takes this much scratch.
constexpr int64_t kStepBytes = 4;

/// A task's scratch holds a slice's packed weights, and then its windows that reach outside x.
int64_t slotBytesFor(const Routine& routine, int64_t stepCount, bool isPadded) {
  const int64_t lineCount =
      (routine.packs ? routine.panelWidth : 0) + (isPadded && !routine.masks ? kMaxBlockRows : 0);
  return lineCount * std::clamp<int64_t>(stepCount, 1, Slice::kMaxDepth) * kStepBytes;
}

/// A block's share of x, a slice of weights and the slice that is being prefetched fit together in
/// the L2 cache, with a fifth to spare. With 1 MB, the most rows always do.
int64_t blockRowsFor(const Routine& routine, int64_t sliceDepth) {
  const int64_t lineCount =
      cacheBytesPerCore() / 5 * 4 / (std::max<int64_t>(sliceDepth, 1) * kStepBytes);
  const int64_t rowCount = lineCount - (routine.masks ? 0 : 2 * routine.panelWidth);
  return std::clamp(rowCount / kBlockRowUnit * kBlockRowUnit, kMinBlockRows, kMaxBlockRows);
}

bool isPadded(const Product& product) {
  return product.sliding != nullptr && !product.sliding->before.empty() &&
         product.window.runLength > 0;
}

int64_t rowCountOf(const Product& product) {
  int64_t count = 0;
  for (const Rows& rows : product.rows) {
    count += rows.count();
  }
  return count;
}

double workOf(const Routine& routine, int64_t rowCount, int64_t columnCount, int64_t stepCount) {
  const auto rows = static_cast<double>(rowCount);
  const auto steps = static_cast<double>(stepCount);
  const double perColumn =
      (((rows * routine.cost) + kWorkPerWeight) * steps) + (rows * kWorkPerResult);
  return kWorkPerBlock + (perColumn * static_cast<double>(std::max(columnCount, kLeastColumns)));
}

/// Cuts a product's result into blocks, each for one thread, and a block's work into slices that
/// fit the cache. It borrows its arguments and never changes, so threads may share it.
class ProductPlan {
 public:
  ProductPlan(const Routine& routine, const Product& product, int64_t rowCount, int64_t threadCount)
      : routine_(routine),
        product_(product),
        depth_(product.window),
        rowCount_(rowCount),
        panelCount_(divideRoundingUp(product.columnCount, routine.panelWidth)),
        panelStride_(product.panelStride != 0 ? product.panelStride
                                              : routine.panelWidth * product.strides.weightColumn),
        rowParts_(divideRoundingUp(rowCount, blockRowsFor(routine, sliceDepth()))) {
    if (isPadded(product)) {
      border_.emplace(*product.sliding);
    }
    isTall_ = rowParts_ > 2 &&
              panelCount_ * routine.panelWidth <=
                  cacheBytesPerCore() / 3 / kStepBytes / (product.window.stepCount() + 1);
    const int64_t width = std::min(routine.panelWidth, product.columnCount);
    const double panelWork =
        workOf(routine, std::min(rowCount, kMaxBlockRows), width, sliceDepth());
    const int64_t most = std::max<int64_t>(kMaxBlockColumns / routine.panelWidth, 1);
    columnParts_ = divideRoundingUp(panelCount_, countWithin(kMostTaskWork, panelWork, most));
    if (threadCount > 1) {
      splitInto(divideRoundingUp(threadCount * kBlocksPerThread, product.batch.x.count()),
                kMinBlockRows);
      // Thin blocks are slower, but not as slow as idle threads.
      splitInto(threadCount / product.batch.x.count(), kBlockRowUnit);
    }
  }

  [[nodiscard]] int64_t blockCount() const {
    return product_.batch.x.count() * rowParts_ * columnParts_;
  }

  [[nodiscard]] int64_t partCount() const { return depth_.count(); }

  /// Of one block, over one part of the depth.
  [[nodiscard]] double partWork() const {
    return workOf(routine_, divideRoundingUp(rowCount_, rowParts_),
                  divideRoundingUp(product_.columnCount, columnParts_), sliceDepth());
  }

  /// Depth is the outer loop, so that one piece of x stays in the cache for all the panels.
  void computeBlock(int64_t index, int64_t nextIndex, Range parts, std::byte* scratch) const {
    const Block block = blockAt(index);
    std::array<Row, kMaxBlockRows> rows;
    std::array<int64_t, Slice::kMaxDepth> taps;
    listRows(product_, block.entry, block.rows, rows.data());
    const std::span<Row> border = takeBorder(block, rows.data());
    Slice slice = {.routine = &routine_,
                   .rows = rows.data(),
                   .rowCount = block.rows.size() - std::ssize(border),
                   .taps = taps.data(),
                   .strides = product_.strides,
                   .scratch = scratch,
                   .isTall = isTall_};
    for (int64_t part = parts.begin; part < parts.end; ++part) {
      const DepthCut::Part depth = depth_[part];
      listTaps(depth, taps.data());
      slice.tapCount = depth.taps.size();
      slice.runLength = depth.steps.size();
      slice.isFirst = part == 0;
      slice.finish = part + 1 == depth_.count() ? product_.finish : nullptr;
      slice.weights = weightsOf(block, depth);
      const std::byte* after = part + 1 < parts.end
                                   ? weightsOf(block, depth_[part + 1])
                                   : weightsOf(blockAt(nextIndex), depth_[parts.begin]);
      computePanels(slice, block.panels, after);
      if (!border.empty()) {
        computeBorder(slice, border, depth_.firstStepOf(depth), block.panels, after);
      }
    }
    if (parts.end == depth_.count()) {
      applyTails(block);
    }
  }

 private:
  struct Block {
    int64_t entry;  ///< Of the batch.
    Range rows;
    Range panels;
  };

  [[nodiscard]] int64_t sliceDepth() const {
    return divideRoundingUp(product_.window.stepCount(), depth_.count());
  }

  /// Cuts columns before rows, because each cut of the rows reads all the weights once more.
  void splitInto(int64_t blockCount, int64_t leastRows) {
    columnParts_ = std::clamp(divideRoundingUp(blockCount, rowParts_), columnParts_, panelCount_);
    const int64_t maxRowParts = std::max(rowCount_ / leastRows, rowParts_);
    rowParts_ = std::clamp(divideRoundingUp(blockCount, columnParts_), rowParts_, maxRowParts);
  }

  [[nodiscard]] Block blockAt(int64_t index) const {
    const int64_t line = index / columnParts_;
    return {.entry = line / rowParts_,
            .rows = evenPart(rowCount_, rowParts_, line % rowParts_),
            .panels = evenPart(panelCount_, columnParts_, index % columnParts_)};
  }

  [[nodiscard]] const std::byte* weightsOf(const Block& block, const DepthCut::Part& depth) const {
    return product_.weights + product_.batch.weights.offsetOf(block.entry) +
           (block.panels.begin * panelStride_) +
           (depth_.firstStepOf(depth) * product_.strides.weightStep);
  }

  /// Moves the rows whose windows reach outside x to the end of the list, and gives them.
  std::span<Row> takeBorder(const Block& block, Row* list) const {
    if (!border_) {
      return {};
    }
    const std::span rows(list, block.rows.size());
    border_->mark(block.rows.begin, rows);
    return {
        std::partition(rows.begin(), rows.end(), [](const Row& row) { return row.outside == 0; }),
        rows.end()};
  }

  void computeBorder(Slice slice, std::span<const Row> rows, int64_t firstStep, Range panels,
                     const std::byte* weightsAfter) const {
    static constexpr int64_t kOnlyTap = 0;
    std::array<Row, kMaxBlockRows> copies;
    slice.rows = rows.data();
    slice.rowCount = std::ssize(rows);
    slice.isBorder = true;
    if (border_ && !routine_.masks) {
      slice.rows = copies.data();
      slice.runLength *= slice.tapCount;
      slice.taps = &kOnlyTap;
      slice.tapCount = 1;
      std::byte* target = slice.scratch + slotBytesFor(routine_, slice.runLength, false);
      for (size_t at = 0; at < rows.size(); ++at, target += slice.runLength * kStepBytes) {
        border_->gather(rows[at], firstStep * kStepBytes, slice.runLength * kStepBytes, target);
        copies[at] = rows[at];
        copies[at].x = target;
      }
    }
    computePanels(slice, panels, weightsAfter);
  }

  void computePanels(Slice slice, Range panels, const std::byte* weightsAfter) const {
    for (int64_t panel = panels.begin; slice.rowCount > 0 && panel < panels.end; ++panel) {
      slice.nextWeights = panel + 1 < panels.end ? slice.weights + panelStride_ : weightsAfter;
      slice.column = panel * routine_.panelWidth;
      slice.columnCount = std::min(routine_.panelWidth, product_.columnCount - slice.column);
      routine_.computeSlice(slice);
      slice.weights = slice.nextWeights;
    }
  }

  void applyTails(const Block& block) const {
    const int64_t first = block.panels.begin * routine_.panelWidth;
    const int64_t end = std::min(block.panels.end * routine_.panelWidth, product_.columnCount);
    forEachShare(product_, block.rows, [&](const Rows& rows, Range own) {
      if (rows.tail != nullptr) {
        rows.tail->apply(
            {own.begin, own.size(), (block.entry * product_.columnCount) + first, end - first});
      }
    });
  }

  void listTaps(const DepthCut::Part& depth, int64_t* taps) const {
    const int64_t start = depth.steps.begin * product_.window.stepBytes;
    product_.window.taps.forEach(depth.taps.begin, depth.taps.end,
                                 [&](int64_t /*index*/, int64_t tap) { *taps++ = tap + start; });
  }

  const Routine& routine_;
  const Product& product_;
  DepthCut depth_;
  std::optional<Border> border_;
  int64_t rowCount_;
  int64_t panelCount_;
  int64_t panelStride_;
  int64_t rowParts_;
  int64_t columnParts_;
  bool isTall_;
};

}  // namespace

int64_t scratchBytesFor(const Routine& routine, int64_t stepCount, int64_t threadCount,
                        bool isPadded) {
  return ScratchSlots::bytesFor(static_cast<double>(slotBytesFor(routine, stepCount, isPadded)),
                                threadCount);
}

void multiply(const Routine& routine, const Product& product, Threads& threads,
              std::span<std::byte> scratch) {
  const int64_t rowCount = rowCountOf(product);
  const int64_t stepCount = product.window.stepCount();
  if (rowCount == 0 || product.columnCount == 0 || product.batch.x.count() == 0) {
    return;
  }
  const int64_t threadCount =
      threads.countFor(workOf(routine, rowCount, product.columnCount, stepCount) *
                       static_cast<double>(product.batch.x.count()));
  const ProductPlan plan(routine, product, rowCount, threadCount);
  const ScratchSlots slots(scratch, slotBytesFor(routine, stepCount, isPadded(product)),
                           threadCount);
  // A deep product takes several rounds, so that its tasks stay short.
  const int64_t partsPerRound = countWithin(kMostTaskWork, plan.partWork(), plan.partCount());
  for (int64_t first = 0; first < plan.partCount(); first += partsPerRound) {
    const Range parts = {first, std::min(first + partsPerRound, plan.partCount())};
    const double blockWork = plan.partWork() * static_cast<double>(parts.size());
    forEachRange(
        threads, threadCount, plan.blockCount(), blockWork, [&](Range blocks, int64_t next) {
          slots.lend([&](std::byte* slot) {
            for (int64_t block = blocks.begin; block < blocks.end; ++block) {
              plan.computeBlock(block, block + 1 < blocks.end ? block + 1 : next, parts, slot);
            }
          });
        });
  }
}

}  // namespace tensorport::kernels
