#pragma once

// A panel has the blocks of 32 rows of weights. Each block is cut into cells of one, two or four
// bytes, and a cell of all 32 rows makes a line. So what lies at `offset` in a row's block lies in
// the line at `32 * offset`, and a vector reads the same cell of neighbouring rows. The types that
// only ggml multiplies keep their rows whole.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "steps/packed/ggml_types.h"
#include "steps/step.h"
#include "vector/packed.h"

namespace tensorport::cpu {

/// Neighbouring cells of a block.
struct Cells {
  /// Which of the matrix's parts has them, where in each block, and the bytes of a block there.
  size_t part;
  int64_t start;
  int64_t pitch;
  int64_t width;
  int64_t count;
};

/// What the attributes of a step say of its weights.
class PackedLayout {
 public:
  /// Refuses a coding that it does not know, and a depth that does not fit.
  explicit PackedLayout(const Attribute& attributes);

  /// In the order of a panel. It is empty where rows stay whole.
  [[nodiscard]] const std::vector<Cells>& cells() const { return cells_; }
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] int64_t depth() const { return depth_; }
  /// Null for a coding that is not GGUF's.
  [[nodiscard]] const GgmlType* ggml() const { return ggml_; }

  /// Those before the first block.
  [[nodiscard]] int64_t headerBytes() const {
    return blocks_.coding == LaneCoding::kTable ? 4 * kPanelColumns : 0;
  }
  [[nodiscard]] int64_t rowBytes() const { return blocks_.count * blocks_.byteLength; }
  [[nodiscard]] int64_t panelBytes() const { return headerBytes() + rowBytes() * kPanelColumns; }

  /// That of uint32 panels, for so many matrices of so many rows.
  [[nodiscard]] Dims shapeFor(int64_t matrices, int64_t rows) const;

  /// Where a block has a quad of fifth bits, which a panel keeps in another order, or else 0.
  [[nodiscard]] int64_t fifthBitsAt() const;

 private:
  void takeGgml();
  void takeScaled(const Attribute& attributes);

  int64_t depth_;
  const GgmlType* ggml_;
  Blocks blocks_;
  std::vector<Cells> cells_;
};

/// Exchanges the bits of `mask` with those `distance` above them.
constexpr uint32_t exchanged(uint32_t bits, uint32_t mask, unsigned distance) {
  const uint32_t differences = (bits ^ (bits >> distance)) & mask;
  return bits ^ differences ^ (differences << distance);
}

/// Moves bit `4 * step + byte` to bit `step` of that byte.
constexpr uint32_t inOrderOfSteps(uint32_t bits) {
  bits = exchanged(exchanged(bits, 0x0A0A0A0A, 3), 0x00CC00CC, 6);
  return exchanged(exchanged(bits, 0x0000F0F0, 12), 0x0000FF00, 8);
}

constexpr uint32_t inOrderOfWeights(uint32_t bits) {
  bits = exchanged(exchanged(bits, 0x0000FF00, 8), 0x0000F0F0, 12);
  return exchanged(exchanged(bits, 0x00CC00CC, 6), 0x0A0A0A0A, 3);
}

static_assert([] {
  for (unsigned bit = 0; bit < 32; ++bit) {
    const uint32_t moved = 1U << (bit % 4 * 8 + bit / 4);
    if (inOrderOfSteps(1U << bit) != moved || inOrderOfWeights(moved) != 1U << bit) return false;
  }
  return true;
}());

}  // namespace tensorport::cpu
