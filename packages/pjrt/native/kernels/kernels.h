#pragma once

#include <string>
#include <vector>

#include "tensorport/kernels/slice.h"

namespace tensorport::kernels {

/// One build of one of our XLA custom calls.
struct Kernel {
  /// Its member of core's `Kernels`, such as "dense".
  std::string name;
  /// The custom call's target, such as "tensorport_dense_avx512".
  std::string target;
  /// The choice that offers it: "avx512", "avx2" or "baseline".
  std::string instructionSet;
  /// Null unless it is a dense product.
  const DenseRoutine* dense;
  /// An `XLA_FFI_Handler*`. It lives as long as the library, and any thread may call it.
  void* handler;
};

/// The kernels that this CPU and operating system can run, best instruction set first.
std::vector<Kernel> supportedKernels();

}  // namespace tensorport::kernels
