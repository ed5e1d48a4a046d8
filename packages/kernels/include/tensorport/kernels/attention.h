#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::kernels {

/// The operands, result and attributes of `attention`, which pjrt's docs/kernels.md describes. The
/// first six may have any strides. The others are dense.
struct AttentionCall {
  Array queries;
  Array keys;
  Array values;
  Array bias;
  Array visible;
  std::optional<Array> laterBias;     ///< Like `bias`, but also added to the hidden scores.
  std::optional<Array> validQueries;  ///< Without it, every query is.
  std::optional<Array> validKeys;
  Array result;
  float scale = 1;
  float hiddenScore = 0;
  int64_t zeroes = 0;
  Integers queryAxes;
  Integers keyAxes;
  Integers valueAxes;
  /// True for a query's bits to depend on neither the other queries nor hidden keys after its own.
  bool isSteady = false;
  /// True for a steady call to leave out the keys after the last that is visible.
  bool stopsAtLastSeen = false;
};

/// Throws `std::invalid_argument` for operands that do not fit.
void check(const AttentionCall& call);

/// The scratch for a call that passed `check`, on threads that count no more than `threadCount`.
int64_t scratchBytesFor(const AttentionCall& call, int64_t threadCount);

/// Computes a call that passed `check`. `scratch` is aligned to 64 bytes.
void attention(InstructionSet set, const AttentionCall& call, Threads& threads,
               std::span<std::byte> scratch);

}  // namespace tensorport::kernels
