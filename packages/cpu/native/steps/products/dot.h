#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "steps/step.h"

namespace tensorport::cpu {

/// `[...batch, ...rows, K]` times `[...batch, K, N]`, as a step's first two operands.
struct BatchProduct {
  kernels::InstructionSet set;
  size_t batchRank;

  /// Refuses operands that do not fit, has those copied that it cannot read, and states the work.
  /// Gives the scratch that it needs if it computes in `dtype`.
  int64_t plan(Planning& planning, DType dtype) const;

  /// The result is dense. `b` may have lost some columns since it was planned.
  void run(const View& a, const View& b, std::byte* result, kernels::Threads& threads,
           std::span<std::byte> scratch) const;
};

}  // namespace tensorport::cpu
