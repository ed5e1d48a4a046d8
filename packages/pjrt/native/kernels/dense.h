#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "routines.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {

/// Each of `rows` times the weights, over borrowed arrays. A row is a run of steps at each tap.
/// There is at least one row, one tap and one column.
struct DenseProduct {
  const std::byte* x;
  std::vector<Row> rows;
  std::vector<int64_t> taps;
  int64_t runLength;
  const std::byte* weights;  ///< [panelCount, taps * runLength, panelWidth, depthPerStep].
  int64_t weightStepBytes;   ///< For one step of one panel.
  float* result;
  int64_t columnCount;
  Finish finish;
};

/// Computes the product on this thread and on helpers from `pool`, and returns when it is whole.
/// Each sum is taken in order of depth, so the number of threads changes no bit of the result.
void dense(const DenseRoutine& routine, const DenseProduct& product, xla::ffi::ThreadPool& pool);

}  // namespace tensorport::kernels
