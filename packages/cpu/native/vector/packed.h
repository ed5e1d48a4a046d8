#pragma once

// Products with packed weights, which lie in panels. steps/packed/layout.h describes those.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// The rows of weights in a panel, each of which gives a column of a product.
inline constexpr int64_t kPanelColumns = 32;

/// The most rows of a product that are multiplied by one reading of a panel.
inline constexpr int64_t kMostBandRows = 64;

/// The codings whose panels have a column in each lane.
enum class LaneCoding : uint8_t {
  kNone,
  kQ40,
  kQ41,
  kQ50,
  kQ51,
  kQ80,
  kQ2K,
  kQ3K,
  kQ4K,
  kQ5K,
  kQ6K,
  kIq4Nl,
  kIq4Xs,
  kMxfp4,
  kTq20,
  kFloat16,
  kBfloat16,
  kBits,
  kTable,
};

/// The blocks of a row of weights.
struct Blocks {
  LaneCoding coding = LaneCoding::kNone;
  int64_t count = 0;
  /// The weights in each, and the bytes that it takes.
  int64_t size = 0;
  int64_t byteLength = 0;
  /// For `kBits`: the width of a code, and the bytes of a zero point, which are 0, 1 or 4.
  int64_t bits = 0;
  int64_t zeroBytes = 0;
  /// The 16 integers that codes stand for, where the coding has such a table.
  const int8_t* values = nullptr;
};

/// One row of a product.
struct ProductRow {
  const float* x;
  float* result;
};

/// How a routine wants its input: as `[groups, rows]` records, each of `group` elements of a row.
struct InputForm {
  int64_t group;
  /// Whether a record is a `RoundedGroup`, and not floats.
  bool isRounded = false;
  /// The weights' code for 0. If there is none, they have minima.
  int32_t zero = 0;
  bool hasMinima = false;
  /// Where a byte of weights has several neighbours, the codes come in the order of its fields.
  int64_t neighbours = 1;

  [[nodiscard]] int64_t recordBytes() const { return isRounded ? group + 8 : group * 4; }
};

template <int64_t kGroup>
struct RoundedGroup {
  int8_t codes[kGroup];
  float scale;
  /// The sum of the codes: as a float for weights with minima, and else times minus their zero.
  int32_t total;
};

/// Elements `first` to `end` of some rows, of which those from `depth` on are zeros.
struct InputPiece {
  /// Only a piece of one span may be longer.
  static constexpr int64_t kMostLength = 1024;

  std::span<const ProductRow> rows;
  int64_t depth;
  int64_t first;
  int64_t end;
  /// The first record of the rows.
  std::byte* input;
};

/// At most `kMostBandRows` rows, times the panels of some columns.
struct PanelProduct {
  std::span<const ProductRow> rows;
  const std::byte* input;
  /// The panel of `firstColumn`.
  const std::byte* panels;
  int64_t firstColumn;
  int64_t endColumn;
};

struct PanelRoutine {
  InputForm form;
  void (*multiply)(const Blocks&, const PanelProduct&);
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// `takesDots` says that the CPU has VNNI for this instruction set.
    PanelRoutine panelRoutineFor(const Blocks& blocks, bool roundsInput, bool takesDots);

    /// Each `span` elements, which are whole groups, are rounded with one scale.
    void preparePanelInput(const InputForm& form, int64_t span, const InputPiece& piece);)

}  // namespace tensorport::cpu
