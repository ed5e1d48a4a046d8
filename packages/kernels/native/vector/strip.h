#pragma once

#include <array>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"

namespace tensorport::kernels {

/// A few windows side by side, for some channels. Its arrays are at the first of those.
struct Strip {
  static constexpr int64_t kMostPlaces = 8;

  /// Each input lies at `origin` plus an offset, which leads to zeros for those outside x.
  uintptr_t origin;
  const uintptr_t* offsets;  ///< For each line of the window, one for each input along it.
  int64_t lineCount;
  /// The bytes to the inputs of the strip that follows, and the first line that is new in it.
  uintptr_t ahead;
  int64_t firstNewLine;
  int64_t groupSize;
  int64_t channelCount;  ///< At least a vector.
  int64_t placeCount;
  int64_t rowLength;    ///< Of the weights.
  int64_t placeStride;  ///< Of the result.
  const float* weights;
  const float* bias;
  Activation activation;
  float* result;
  uintptr_t resultAhead;
};

struct StripRoutine {
  void (*compute)(const Strip& strip);
  int64_t laneCount;
  double cost;  ///< As a `Routine`'s.
};

/// For strips of 7 or 8 places. Its `compute` is null if there is none for these windows.
TENSORPORT_DECLARE_FOR_EACH_SET(StripRoutine stripRoutineOf(int64_t size, int64_t stride,
                                                            int64_t groupSize, int64_t placeCount);)

}  // namespace tensorport::kernels
