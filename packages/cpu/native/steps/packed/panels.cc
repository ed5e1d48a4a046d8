#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/packed/layout.h"
#include "system.h"
#include "vector/transposition.h"

namespace tensorport::cpu {
namespace {

/// Cells of a few rows, on their way into their lines.
struct CellMove {
  const std::byte* from;
  int64_t rowPitch;
  int64_t rowCount;
  int64_t count;
  std::byte* to;
};

template <int64_t kWidth>
void moveCells(const CellMove move) {
  if (move.rowCount == kPanelColumns && move.count * kWidth >= 16 && move.rowPitch % kWidth == 0) {
    baseline::transpose({kWidth, move.count, kPanelColumns, move.from, move.rowPitch / kWidth,
                         move.to, kPanelColumns});
    return;
  }
  // More rows would not fit one set of the cache, where they lie a power of two apart.
  constexpr int64_t kRows = 8;
  const auto moveOne = [&](int64_t row, int64_t cell) {
    std::memcpy(move.to + (cell * kPanelColumns + row) * kWidth,
                move.from + row * move.rowPitch + cell * kWidth, kWidth);
  };
  int64_t row = 0;
  for (; row + kRows <= move.rowCount; row += kRows) {
    for (int64_t cell = 0; cell < move.count; ++cell) {
      [&]<int64_t... kRow>(std::integer_sequence<int64_t, kRow...>) {
        (moveOne(row + kRow, cell), ...);
      }(std::make_integer_sequence<int64_t, kRows>());
    }
  }
  for (; row < move.rowCount; ++row) {
    for (int64_t cell = 0; cell < move.count; ++cell) moveOne(row, cell);
  }
}

/// Lays the parts of one or more matrices out as panels.
class PackedPanels final : public Step {
 public:
  explicit PackedPanels(const Definition& definition) : layout_(definition.attributes) {
    const Blocks& blocks = layout_.blocks();
    const bool hasThird = blocks.coding == LaneCoding::kTable || blocks.zeroBytes > 0;
    definition.requireCounts(blocks.bits == 0 ? 1 : 2 + (hasThird ? 1 : 0), 1);
  }

  void plan(Planning& planning) const override {
    require(planning.operand(0).rank() == 2 && planning.result().rank() == 3,
            "a part must have 2 axes, and the result 3");
    const int64_t rows = planning.operand(0).shape[0];
    const int64_t matrices = planning.result().shape[0];
    require(matrices > 0 && rows % matrices == 0, "the matrices must have equally many rows");
    takeParts(planning, rows);
    planning.requireResult(0, DType::kUint32, layout_.shapeFor(matrices, rows / matrices));
  }

  void run(const Call& call) const override {
    const Dims& shape = call.result().shape;
    const int64_t rows = call.operand(0).shape[0] / shape[0];
    const int64_t panelBytes = layout_.panelBytes();
    const auto fillAll = [&](int64_t first, int64_t end) {
      for (int64_t panel = first; panel < end; ++panel) {
        const int64_t row = panel % shape[1] * kPanelColumns;
        fill(call, panel / shape[1] * rows + row, std::min(kPanelColumns, rows - row),
             call.result().data + panel * panelBytes);
      }
    };
    inParallel(call.threads, shape[0] * shape[1], costOfMoving(panelBytes), fillAll);
  }

 private:
  void takeParts(Planning& planning, int64_t rows) const {
    const Blocks& blocks = layout_.blocks();
    if (layout_.ggml() != nullptr) {
      takeDense(planning, 0, DType::kUint8, {rows, layout_.rowBytes()});
    } else if (blocks.bits == 0) {
      const bool isBrain = blocks.coding == LaneCoding::kBfloat16;
      takeDense(planning, 0, isBrain ? DType::kBfloat16 : DType::kFloat16, {rows, layout_.depth()});
    } else {
      takeDense(planning, 0, DType::kUint8, {rows, blocks.count * blocks.size * blocks.bits / 8});
      takeDense(planning, 1, DType::kFloat32, {rows, blocks.count});
    }
    if (blocks.coding == LaneCoding::kTable) {
      takeDense(planning, 2, DType::kFloat32, {16});
    } else if (blocks.zeroBytes > 0) {
      const DType dtype = blocks.zeroBytes == 1 ? DType::kUint8 : DType::kFloat32;
      takeDense(planning, 2, dtype, {rows, blocks.count});
    }
  }

  void fill(const Call& call, int64_t row, int64_t rowCount, std::byte* panel) const {
    const Blocks& blocks = layout_.blocks();
    std::memset(panel, 0, rowCount < kPanelColumns ? layout_.panelBytes() : layout_.headerBytes());
    if (layout_.cells().empty()) {
      const int64_t rowBytes = layout_.rowBytes();
      std::memcpy(panel, call.operand(0).data + row * rowBytes, rowCount * rowBytes);
      return;
    }
    if (layout_.headerBytes() > 0) std::memcpy(panel, call.operand(2).data, 16 * sizeof(float));
    const int64_t blockBytes = blocks.byteLength * kPanelColumns;
    const int64_t fifthBits = layout_.fifthBitsAt();
    std::byte* to = panel + layout_.headerBytes();
    for (int64_t block = 0; block < blocks.count; ++block, to += blockBytes) {
      fetchNextPanel(call.operand(0), row, block);
      fillBlock(call, row, rowCount, block, to);
      if (fifthBits > 0) {
        auto* line = reinterpret_cast<uint32_t*>(to + fifthBits * kPanelColumns);
        for (int64_t at = 0; at < kPanelColumns; ++at) line[at] = inOrderOfSteps(line[at]);
      }
    }
  }

  /// A panel's rows are read side by side, which the processor does not foresee.
  void fetchNextPanel(const View& part, int64_t row, int64_t block) const {
    const int64_t rowBytes = part.shape[1] * widthOf(part.dtype);
    const int64_t share = layout_.blocks().byteLength * kPanelColumns;
    const int64_t first = (row + kPanelColumns) * rowBytes + block * share;
    const int64_t end = std::min(first + share, part.shape[0] * rowBytes);
    if (first < end) fetchAhead({part.data + first, part.data + end});
  }

  void fillBlock(const Call& call, int64_t row, int64_t rowCount, int64_t block,
                 std::byte* to) const {
    for (const Cells& cells : layout_.cells()) {
      const View& part = call.operand(cells.part);
      const int64_t rowPitch = part.shape[1] * widthOf(part.dtype);
      const int64_t start = block * cells.pitch + cells.start;
      const int64_t byteLength = cells.count * cells.width;
      CellMove move = {part.data + row * rowPitch + start, rowPitch, rowCount, cells.count, to};
      if (start + byteLength > rowPitch) {
        move.count = (rowPitch - start) / cells.width;
        std::memset(to, 0, byteLength * kPanelColumns);
      }
      (cells.width == 4 ? moveCells<4> : (cells.width == 2 ? moveCells<2> : moveCells<1>))(move);
      to += byteLength * kPanelColumns;
    }
  }

  PackedLayout layout_;
};

const Registration kPackedPanels("packedPanels", makeStep<PackedPanels>);

}  // namespace
}  // namespace tensorport::cpu
