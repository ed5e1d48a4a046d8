#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/grid.h"
#include "tensorport/kernels/slice.h"
#include "tensorport/kernels/sliding.h"
#include "tensorport/kernels/tail.h"
#include "tensorport/kernels/threads.h"

// Dense layers, matrix products, convolutions and pooling are all cut into tasks here. Offsets and
// strides are in bytes, and every array is borrowed.

namespace tensorport::kernels {

/// The rows of one x and one result.
struct Rows {
  /// A row that is named, for when only some are wanted.
  struct Choice {
    int64_t index;
    int64_t offset;
  };

  const std::byte* x = nullptr;
  std::byte* result = nullptr;
  /// Where each row's window begins in x, unless there are `choices`.
  Grid places;
  std::span<const Choice> choices;
  /// Laid out like the result, or null.
  const std::byte* residual = nullptr;
  /// One for each row of an integer product, and otherwise null.
  const int32_t* zeros = nullptr;
  const float* scales = nullptr;
  const int32_t* totals = nullptr;  ///< Null unless the weights have zero points.
  /// 0 where all the rows share one zero point, or one scale.
  int64_t zeroStride = 1;
  int64_t scaleStride = 1;
  /// Null if there are `choices`. The entries of a batch then lie side by side in each row.
  const Tail* tail = nullptr;

  [[nodiscard]] int64_t count() const {
    return choices.empty() ? places.count() : std::ssize(choices);
  }
};

/// What a row takes from x: a run of steps at each of one or more taps.
struct Window {
  Grid taps;
  int64_t runLength = 0;
  int64_t stepBytes = 0;

  [[nodiscard]] int64_t stepCount() const { return taps.count() * runLength; }

  /// Makes one long run of the taps that lie side by side.
  void joinRuns() {
    if (runLength > 0 && taps.inner().stride == runLength * stepBytes) {
      runLength *= taps.takeInner().size;
    }
  }

  friend bool operator==(const Window&, const Window&) = default;
};

/// Where each of several products of one shape begins. The two grids have one count.
struct Batch {
  Grid x;
  Grid weights;
  int64_t resultStride = 0;
};

/// Each row times the weights.
struct Product {
  std::span<const Rows> rows;
  Window window;
  Batch batch;
  const std::byte* weights = nullptr;
  /// From one panel of packed weights to the next. It is 0 if they are not packed.
  int64_t panelStride = 0;
  Strides strides = {};
  int64_t columnCount = 0;
  int64_t resultStride = 0;
  const Finish* finish = nullptr;
  /// If it has `before`, the windows of the only `Rows`, which may then reach outside x.
  const Sliding* sliding = nullptr;
};

/// The scratch that `multiply` needs, for windows of this many steps.
int64_t scratchBytesFor(const Routine& routine, int64_t stepCount, int64_t threadCount,
                        bool isPadded = false);

/// Computes the whole product. The order of each sum follows from the window alone, so neither the
/// number of threads nor the other rows change a bit. `scratch` is aligned to 64 bytes.
void multiply(const Routine& routine, const Product& product, Threads& threads,
              std::span<std::byte> scratch = {});

}  // namespace tensorport::kernels
