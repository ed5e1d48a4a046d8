// Runs the threads of a launch one after another, on the device's thread.
#pragma once

#include "../memory.h"
#include "abi.h"

namespace cuda_double {

/// The lowest and the highest offset that a kernel has touched.
struct Hull {
  size_t begin = SIZE_MAX;
  size_t end = 0;
};

/// An allocation that a kernel's arguments point into. It may touch no other.
struct Operand {
  std::shared_ptr<Allocation> allocation;
  Hull read, written;
};

struct Launch {
  const Program* program;
  const Entry* entry;
  Extent grid, block;
  size_t shared_bytes;
  /// The arguments, each at a multiple of 16 bytes, with device addresses made readable.
  std::vector<uint64_t> words;
  std::vector<size_t> argument_starts;
  std::vector<Operand> operands;
};

/// Runs a kernel to its end or to its first fault, and fills in the operands' hulls.
CUresult run_grid(Launch& launch);

}  // namespace cuda_double
