#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "elements/minifloat.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/packed/layout.h"
#include "steps/primitives/positions.h"

namespace tensorport::cpu {
namespace {

/// One row's block in a panel.
struct PanelBlock {
  const std::byte* lines;
  int64_t column;

  template <typename T>
  [[nodiscard]] T cell(int64_t offset) const {
    return reinterpret_cast<const T*>(lines + offset * kPanelColumns)[column];
  }
};

/// Decodes the rows that an embedding looks up.
class PackedRows final : public Step {
 public:
  explicit PackedRows(const Definition& definition)
      : layout_(definition.attributes), rowCount_(definition.attributes["rows"].integer()) {
    definition.requireCounts(2, 1);
    require(rowCount_ >= 0 && rowCount_ <= kMaxElements, "its rows are out of range");
  }

  void plan(Planning& planning) const override {
    require(planning.operand(0).rank() == 1, "the indices must have 1 axis");
    planIntegers(planning, 0);
    takeDense(planning, 1, DType::kUint32, layout_.shapeFor(1, rowCount_));
    planning.requireResult(0, DType::kFloat32, {planning.operand(0).shape[0], layout_.depth()});
    planning.stateWork(workOf(planning.result().count(), kScalarCost));
  }

  void run(const Call& call) const override {
    const std::span<const int64_t> rows = readPositions(call, 0, rowCount_);
    const int64_t depth = layout_.depth();
    inParallel(call.threads, std::ssize(rows), depth * kScalarCost, [&](int64_t at, int64_t end) {
      for (; at < end; ++at) {
        decodeRow(call.operand(1).data + rows[at] / kPanelColumns * layout_.panelBytes(),
                  rows[at] % kPanelColumns, call.result().as<float>() + at * depth);
      }
    });
  }

 private:
  void decodeRow(const std::byte* panel, int64_t column, float* row) const {
    const Blocks& blocks = layout_.blocks();
    if (layout_.cells().empty()) {
      layout_.ggml()->decode(panel + column * layout_.rowBytes(), row, layout_.depth());
      return;
    }
    PanelBlock block = {panel + layout_.headerBytes(), column};
    for (int64_t at = 0; at < layout_.depth(); at += blocks.size) {
      const std::span<float> weights(row + at, std::min(blocks.size, layout_.depth() - at));
      if (layout_.ggml() != nullptr) {
        decodeByGgml(block, weights);
      } else if (blocks.bits == 0) {
        decodeHalves(block, weights);
      } else {
        decodeScaled(block, reinterpret_cast<const float*>(panel), weights);
      }
      block.lines += blocks.byteLength * kPanelColumns;
    }
  }

  void decodeByGgml(const PanelBlock& block, std::span<float> weights) const {
    alignas(uint32_t) std::array<std::byte, kMostGgmlBlockBytes> bytes;
    const auto put = [&](int64_t at, auto cell) { std::memcpy(&bytes[at], &cell, sizeof(cell)); };
    for (const Cells& cells : layout_.cells()) {
      const int64_t end = cells.start + cells.count * cells.width;
      for (int64_t at = cells.start; at < end; at += cells.width) {
        if (cells.width == 4) put(at, block.cell<uint32_t>(at));
        if (cells.width == 2) put(at, block.cell<uint16_t>(at));
        if (cells.width == 1) put(at, block.cell<uint8_t>(at));
      }
    }
    if (const int64_t at = layout_.fifthBitsAt(); at > 0) {
      put(at, inOrderOfWeights(block.cell<uint32_t>(at)));
    }
    layout_.ggml()->decode(bytes.data(), weights.data(), std::ssize(weights));
  }

  void decodeHalves(const PanelBlock& block, std::span<float> weights) const {
    const bool isBrain = layout_.blocks().coding == LaneCoding::kBfloat16;
    const Minifloat format = formatOf(isBrain ? DType::kBfloat16 : DType::kFloat16);
    for (int64_t at = 0; at < std::ssize(weights); ++at) {
      weights[at] = static_cast<float>(format.decode(block.cell<uint16_t>(at * 2)));
    }
  }

  void decodeScaled(const PanelBlock& block, const float* table, std::span<float> weights) const {
    const Blocks& blocks = layout_.blocks();
    const bool hasTable = blocks.coding == LaneCoding::kTable;
    const int64_t zeroAt = blocks.byteLength - blocks.zeroBytes;
    auto zero = static_cast<float>(1 << (blocks.bits - 1));
    if (blocks.zeroBytes == 1) zero = block.cell<uint8_t>(zeroAt);
    if (blocks.zeroBytes == 4) zero = block.cell<float>(zeroAt);
    for (int64_t at = 0; at < std::ssize(weights); ++at) {
      const int64_t bit = (hasTable ? at ^ 1 : at) * blocks.bits;
      const uint32_t code =
          (block.cell<uint32_t>(4 + bit / 32 * 4) >> (bit % 32)) & ((1U << blocks.bits) - 1);
      weights[at] =
          (hasTable ? table[code] : static_cast<float>(code) - zero) * block.cell<float>(0);
    }
  }

  PackedLayout layout_;
  int64_t rowCount_;
};

const Registration kPackedRows("packedRows", makeStep<PackedRows>);

}  // namespace
}  // namespace tensorport::cpu
