#pragma once

#include <cstddef>
#include <vector>

#include "steps/step.h"
#include "tensorport/kernels/tail.h"

namespace tensorport::cpu {

/// The attribute `tail` of a layer, which may be missing. Its operands are the step's last.
class LayerTail {
 public:
  explicit LayerTail(const Definition& definition);

  [[nodiscard]] size_t operandCount() const { return operandCount_; }

  /// Checks its operands and has them made dense. Returns its work.
  double plan(Planning& planning) const;

  /// Fills `tail` for one run and gives it, or null if there are no stages.
  const kernels::Tail* describe(const Values& values, kernels::Tail& tail) const;

 private:
  struct Entry {
    kernels::Stage::Kind kind;
    size_t operandCount;
  };

  std::vector<Entry> entries_;
  size_t operandCount_ = 0;
  decltype(kernels::Tail::routine) routine_;
};

}  // namespace tensorport::cpu
