#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "steps/packed/layout.h"

namespace tensorport::cpu {

/// Multiplies rows by matrices of one layout, and cuts that into tasks.
class PackedMultiplier {
 public:
  /// Rows that are multiplied by one matrix.
  struct Job {
    const std::byte* panels;
    std::span<const ProductRow> rows;
  };

  explicit PackedMultiplier(const Definition& definition);

  [[nodiscard]] const PackedLayout& layout() const { return layout_; }

  [[nodiscard]] int64_t scratchFor(int64_t rows) const {
    return checkedMultiply(rows, inputBytes_);
  }

  /// In multiplications of a dense product, where `matrices` are read from memory.
  [[nodiscard]] double workOf(int64_t rows, int64_t columns, int64_t matrices) const;

  /// `scratch` is for the rows of all the jobs.
  void multiply(kernels::Threads& threads, std::span<const Job> jobs, int64_t columns,
                std::byte* scratch) const;

 private:
  /// As many rows of a job as one task takes.
  struct Band : Job {
    std::byte* input;
  };

  [[nodiscard]] std::vector<Band> bandsOf(std::span<const Job> jobs, std::byte* scratch) const;
  void prepare(kernels::Threads& threads, std::span<const Band> bands, int64_t rowCount) const;
  void prepareForGgml(const InputPiece& piece) const;
  void multiplyByGgml(const PanelProduct& product) const;

  PackedLayout layout_;
  /// The depth in whole blocks.
  int64_t paddedDepth_;
  /// What a row of input takes once it is prepared, and how many of its elements share a scale.
  int64_t inputBytes_ = 0;
  int64_t span_ = 0;
  /// The time of one multiplication, where that of a dense product is 1.
  double cost_ = 1;

  PanelRoutine routine_ = {};
  decltype(&baseline::preparePanelInput) prepare_;
  /// Null where the panels have a column in each lane.
  GgmlType::Dot dot_ = nullptr;
  GgmlInput ggmlInput_ = {};
};

}  // namespace tensorport::cpu
