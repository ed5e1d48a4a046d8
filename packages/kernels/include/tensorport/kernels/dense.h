#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"
#include "tensorport/kernels/tail.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::kernels {

/// The operands, result and attributes of `dense`, which pjrt's docs/kernels.md describes. `x` may
/// have any strides if it `hasDenseRows`. The others are dense.
struct DenseCall {
  Array x;
  std::optional<Array> valid;  ///< Without it, every row is.
  Array weights;
  Array bias;
  Array columnSums;  ///< This and the three below it are for integer products.
  Array columnScales;
  Array rowZeros;  ///< This and `rowScales` may each be a scalar.
  Array rowScales;
  /// For weights with zero points, whose sums lose `rowTotals × columnZeros`.
  std::optional<Array> rowTotals;
  Array columnZeros;
  std::optional<Array> residual;  ///< Added to a float32 result before the activation.
  Array result;
  Activation activation = Activation::kNone;
  Integers sizes;
  Integers strides;
  Integers dilations;
  Integers before;               ///< As in `Sliding`. It must be empty if there is `valid`.
  std::span<std::byte> scratch;  ///< Aligned to 64 bytes. No check reads it.
  const Tail* tail = nullptr;  ///< It follows the activation. It must be null if there is `valid`.
  /// For float32 weights and no `valid`: lets a convolution take this set's Winograd schemes.
  std::optional<InstructionSet> schemes;
};

/// Throws `std::invalid_argument` for operands that do not fit.
void check(const DenseRoutine& routine, const DenseCall& call);

/// The scratch for a call that passed `check`, on threads that count no more than `threadCount`.
int64_t scratchBytesFor(const DenseRoutine& routine, const DenseCall& call, int64_t threadCount);

/// Computes calls that passed `check`. Neighbours with the same weights and windows make one
/// product, which fetches the weights once, and each gets the bits that it would get alone.
///
/// Throws `std::invalid_argument` if a row that `valid` marks lies outside x.
void dense(const DenseRoutine& routine, std::span<const DenseCall> calls, Threads& threads);

}  // namespace tensorport::kernels
