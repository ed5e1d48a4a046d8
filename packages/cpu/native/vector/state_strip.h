#pragma once

#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// One token of linear attention, on some columns of one head's state. Each array is borrowed.
struct StateStrip {
  /// `depth` rows. These, the value and the results have `count` columns, and rows `width` apart.
  float* state;
  const float* value;
  float* results;
  /// `sharing` rows of `depth` floats, and one row each.
  const float* queries;
  const float* key;
  const float* kept;
  /// Null if the value is written whatever the state holds.
  const float* rate;
  int64_t sharing;
  int64_t depth;
  int64_t width;
  int64_t count;
};

TENSORPORT_DECLARE_FOR_EACH_SET(void advanceState(const StateStrip& strip);)

}  // namespace tensorport::cpu
