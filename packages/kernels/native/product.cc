#include "tensorport/kernels/product.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tasks.h"
#include "tensorport/kernels/array.h"

namespace tensorport::kernels {
namespace {

/// A block's share of x (396 KB at most), a slice of weights and the slice that is being
/// prefetched (192 KB each at most) fit together in 1 MB of L2 cache.
constexpr int64_t kMaxBlockRows = 132;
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

/// Cuts the depth into parts of one slice each: some whole runs, or a piece of one. An empty sum
/// still has one part, which writes the bias.
class DepthCut {
 public:
  struct Part {
    Range taps;
    Range steps;
  };

  explicit DepthCut(const Window& window)
      : tapCount_(window.taps.count()), runLength_(window.runLength) {
    const int64_t length = std::max<int64_t>(runLength_, 1);
    groupCount_ = divideRoundingUp(tapCount_, std::max<int64_t>(Slice::kMaxDepth / length, 1));
    pieceCount_ = divideRoundingUp(length, Slice::kMaxDepth);
  }

  [[nodiscard]] int64_t count() const { return groupCount_ * pieceCount_; }

  Part operator[](int64_t part) const {
    return {.taps = evenPart(tapCount_, groupCount_, part / pieceCount_),
            .steps = evenPart(runLength_, pieceCount_, part % pieceCount_)};
  }

  [[nodiscard]] int64_t firstStepOf(const Part& part) const {
    return (part.taps.begin * runLength_) + part.steps.begin;
  }

 private:
  int64_t tapCount_;
  int64_t runLength_;
  int64_t groupCount_;
  int64_t pieceCount_;
};

int64_t slotBytesFor(const Routine& routine, int64_t stepCount) {
  const int64_t steps = std::clamp<int64_t>(stepCount, 1, Slice::kMaxDepth);
  return routine.packs ? steps * routine.panelWidth * int64_t{sizeof(float)} : 0;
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
        rowParts_(divideRoundingUp(rowCount, kMaxBlockRows)) {
    const int64_t width = std::min(routine.panelWidth, product.columnCount);
    const double panelWork =
        workOf(routine, std::min(rowCount, kMaxBlockRows), width, sliceDepth());
    const int64_t most = std::max<int64_t>(kMaxBlockColumns / routine.panelWidth, 1);
    columnParts_ = divideRoundingUp(panelCount_, countWithin(kMostTaskWork, panelWork, most));
    if (threadCount > 1) {
      splitInto(divideRoundingUp(threadCount * kBlocksPerThread, product.batch.x.count()));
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
    listRows(block, rows.data());
    Slice slice = {.routine = &routine_,
                   .rows = rows.data(),
                   .rowCount = block.rows.size(),
                   .taps = taps.data(),
                   .strides = product_.strides,
                   .scratch = scratch};
    for (int64_t part = parts.begin; part < parts.end; ++part) {
      const DepthCut::Part depth = depth_[part];
      listTaps(depth, taps.data());
      slice.tapCount = depth.taps.size();
      slice.runLength = depth.steps.size();
      slice.isFirst = part == 0;
      slice.finish = part + 1 == depth_.count() ? product_.finish : nullptr;
      slice.weights = weightsOf(block, depth);
      computePanels(slice, block.panels,
                    part + 1 < parts.end ? weightsOf(block, depth_[part + 1])
                                         : weightsOf(blockAt(nextIndex), depth_[parts.begin]));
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
  void splitInto(int64_t blockCount) {
    columnParts_ = std::clamp(divideRoundingUp(blockCount, rowParts_), columnParts_, panelCount_);
    const int64_t maxRowParts = std::max(rowCount_ / kMinBlockRows, rowParts_);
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

  void computePanels(Slice& slice, Range panels, const std::byte* weightsAfter) const {
    for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
      slice.nextWeights = panel + 1 < panels.end ? slice.weights + panelStride_ : weightsAfter;
      slice.column = panel * routine_.panelWidth;
      slice.columnCount = std::min(routine_.panelWidth, product_.columnCount - slice.column);
      routine_.computeSlice(slice);
      slice.weights = slice.nextWeights;
    }
  }

  void listTaps(const DepthCut::Part& depth, int64_t* taps) const {
    const int64_t start = depth.steps.begin * product_.window.stepBytes;
    product_.window.taps.forEach(depth.taps.begin, depth.taps.end,
                                 [&](int64_t /*index*/, int64_t tap) { *taps++ = tap + start; });
  }

  void listRows(const Block& block, Row* list) const {
    int64_t first = 0;
    for (const Rows& rows : product_.rows) {
      const Range own = {std::max<int64_t>(block.rows.begin - first, 0),
                         std::min(block.rows.end - first, rows.count())};
      if (own.size() > 0) {
        listSome(rows, block.entry, own, list);
        list += own.size();
      }
      first += rows.count();
    }
  }

  void listSome(const Rows& rows, int64_t entry, Range range, Row* list) const {
    const std::byte* x = rows.x + product_.batch.x.offsetOf(entry);
    std::byte* result = rows.result + (entry * product_.batch.resultStride);
    const auto add = [&, stride = product_.resultStride](int64_t index, int64_t offset) {
      list->x = x + offset;
      list->result = result + (index * stride);
      if (rows.residual != nullptr) {
        list->residual =
            reinterpret_cast<const float*>(rows.residual + (list->result - rows.result));
      }
      if (rows.zeros != nullptr) {
        list->zero = rows.zeros[index];
        list->scale = rows.scales[index];
      }
      ++list;
    };
    if (rows.choices.empty()) {
      rows.places.forEach(range.begin, range.end, add);
      return;
    }
    for (const Rows::Choice& choice : rows.choices.subspan(range.begin, range.size())) {
      add(choice.index, choice.offset);
    }
  }

  const Routine& routine_;
  const Product& product_;
  DepthCut depth_;
  int64_t rowCount_;
  int64_t panelCount_;
  int64_t panelStride_;
  int64_t rowParts_;
  int64_t columnParts_;
};

}  // namespace

int64_t scratchBytesFor(const Routine& routine, int64_t stepCount, int64_t threadCount) {
  return ScratchSlots::bytesFor(static_cast<double>(slotBytesFor(routine, stepCount)), threadCount);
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
  const ScratchSlots slots(scratch, slotBytesFor(routine, stepCount), threadCount);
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
