#include "steps/packed/multiplier.h"

#include <algorithm>
#include <cstdint>

#include "steps/quantized/layer.h"
#include "tensorport/kernels/array.h"

namespace tensorport::cpu {
namespace {

using kernels::divideRoundingUp;

/// The time to read a byte from memory, in multiplications of a dense product.
constexpr double kWorkPerByte = 3;

/// A band's input stays in the second cache while the panels pass.
constexpr int64_t kMostBandBytes = int64_t{384} << 10;

/// A task is at most some tens of microseconds, or one panel. Taking one costs a fraction of the
/// least, and threads end closer together with several each.
constexpr double kLeastTaskWork = 1 << 16;
constexpr double kMostTaskWork = 1 << 21;
constexpr double kTasksPerThread = 8;

}  // namespace

PackedMultiplier::PackedMultiplier(const Definition& definition)
    : layout_(definition.attributes),
      paddedDepth_(layout_.blocks().count * layout_.blocks().size),
      prepare_(TENSORPORT_FOR_SET(definition.instructionSet, preparePanelInput)) {
  const Blocks& blocks = layout_.blocks();
  const bool roundsInput = definition.attributes["roundsInput"].boolean();
  require(roundsInput || layout_.ggml() == nullptr, "GGUF's types must round their input");
  if (blocks.coding == LaneCoding::kNone) {
    dot_ = layout_.ggml()->dotFor(definition.instructionSet);
    ggmlInput_ = GgmlInput::of(*layout_.ggml());
    inputBytes_ = paddedDepth_ / ggmlInput_.size * ggmlInput_.byteLength;
    cost_ = 4;
    return;
  }
  const auto routineFor = TENSORPORT_FOR_SET(definition.instructionSet, panelRoutineFor);
  routine_ = routineFor(blocks, roundsInput, takesDots(definition));
  inputBytes_ = paddedDepth_ / routine_.form.group * routine_.form.recordBytes();
  span_ = blocks.coding == LaneCoding::kBits ? blocks.size : routine_.form.group;
  cost_ = routine_.form.isRounded ? 1.0 / 3 : 1;
}

double PackedMultiplier::workOf(int64_t rows, int64_t columns, int64_t matrices) const {
  const double products = static_cast<double>(rows) * static_cast<double>(paddedDepth_) * cost_;
  const double bytes = static_cast<double>(matrices) * static_cast<double>(layout_.rowBytes());
  return static_cast<double>(columns) * (products + bytes * kWorkPerByte);
}

void PackedMultiplier::multiply(kernels::Threads& threads, std::span<const Job> jobs,
                                int64_t columns, std::byte* scratch) const {
  const std::vector<Band> bands = bandsOf(jobs, scratch);
  if (bands.empty() || columns == 0) return;
  int64_t rowCount = 0;
  for (const Job& job : jobs) rowCount += std::ssize(job.rows);
  prepare(threads, bands, rowCount);

  const double work = workOf(rowCount, columns, std::ssize(jobs));
  const int64_t threadCount = threads.countFor(work);
  const double share = work / static_cast<double>(threadCount);
  const double taskWork = std::clamp(share / kTasksPerThread, kLeastTaskWork, kMostTaskWork);
  const int64_t eachThread = std::max<int64_t>(static_cast<int64_t>(share / taskWork), 1);
  const int64_t panelCount = divideRoundingUp(columns, kPanelColumns);
  const int64_t cuts =
      std::min(divideRoundingUp(eachThread * threadCount, std::ssize(bands)), panelCount);
  const int64_t least = panelCount / cuts;
  const int64_t spare = panelCount % cuts;
  const auto startOf = [&](int64_t cut) { return cut * least + cut * spare / cuts; };
  threads.parallelFor(threadCount, std::ssize(bands) * cuts, [&](int64_t task, int64_t) {
    const Band& band = bands[task / cuts];
    const int64_t first = startOf(task % cuts);
    const PanelProduct product = {
        .rows = band.rows,
        .input = band.input,
        .panels = band.panels + first * layout_.panelBytes(),
        .firstColumn = first * kPanelColumns,
        .endColumn = std::min(startOf(task % cuts + 1) * kPanelColumns, columns)};
    if (dot_ != nullptr) {
      multiplyByGgml(product);
    } else {
      routine_.multiply(layout_.blocks(), product);
    }
  });
}

std::vector<PackedMultiplier::Band> PackedMultiplier::bandsOf(std::span<const Job> jobs,
                                                              std::byte* scratch) const {
  constexpr int64_t kUnit = 4;
  const int64_t most =
      std::clamp(kMostBandBytes / inputBytes_ / kUnit * kUnit, kUnit, kMostBandRows);
  std::vector<Band> bands;
  for (const Job& job : jobs) {
    for (std::span<const ProductRow> rest = job.rows; !rest.empty();) {
      const int64_t size = std::ssize(rest);
      const int64_t even = divideRoundingUp(size, divideRoundingUp(size, most));
      const int64_t count = std::min(divideRoundingUp(even, kUnit) * kUnit, size);
      bands.push_back({{job.panels, rest.first(count)}, scratch});
      scratch += count * inputBytes_;
      rest = rest.subspan(count);
    }
  }
  return bands;
}

void PackedMultiplier::prepare(kernels::Threads& threads, std::span<const Band> bands,
                               int64_t rowCount) const {
  // Another thread would take longer to hand back a row or two.
  constexpr double kLeastSharedElements = 1 << 14;
  const double elements = static_cast<double>(rowCount) * static_cast<double>(paddedDepth_);
  const int64_t threadCount = elements < kLeastSharedElements ? 1 : threads.countFor(elements * 8);
  const int64_t length = std::max(InputPiece::kMostLength, span_);
  const int64_t cuts = divideRoundingUp(paddedDepth_, length);
  threads.parallelFor(threadCount, std::ssize(bands) * cuts, [&](int64_t task, int64_t) {
    const Band& band = bands[task / cuts];
    const int64_t first = task % cuts * length;
    const InputPiece piece = {band.rows, layout_.depth(), first,
                              std::min(first + length, paddedDepth_), band.input};
    if (dot_ != nullptr) {
      prepareForGgml(piece);
    } else {
      prepare_(routine_.form, span_, piece);
    }
  });
}

void PackedMultiplier::prepareForGgml(const InputPiece& piece) const {
  std::byte* blocks = piece.input + piece.first / ggmlInput_.size * ggmlInput_.byteLength;
  for (int64_t row = 0; row < std::ssize(piece.rows); ++row) {
    ggmlInput_.round(piece.rows[row].x + piece.first, blocks + row * inputBytes_,
                     piece.end - piece.first);
  }
}

void PackedMultiplier::multiplyByGgml(const PanelProduct& product) const {
  const auto depth = static_cast<int>(paddedDepth_);
  const int64_t rowBytes = layout_.rowBytes();
  for (int64_t row = 0; row < std::ssize(product.rows); ++row) {
    const std::byte* input = product.input + row * inputBytes_;
    const std::byte* weights = product.panels;
    for (int64_t column = product.firstColumn; column < product.endColumn; ++column) {
      dot_(depth, product.rows[row].result + column, 0, weights, 0, input, 0, 1);
      weights += rowBytes;
    }
  }
}

}  // namespace tensorport::cpu
