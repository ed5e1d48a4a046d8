// One inference, as work on a stream of the driver's double.
#pragma once

#include "engine.h"

namespace tensorrt_double {

inline constexpr uint64_t kAlignment = 256;

bool expect_aligned(const std::string& name, const void* address);

struct Binding {
  void* address = nullptr;
  IOutputAllocator* allocator = nullptr;
};

/// A context's settings as `enqueueV3` finds them, all present and valid.
struct Request {
  std::shared_ptr<LoadedPlan> plan;
  int32_t profile;
  Types types;
  std::map<std::string, Binding> bindings;
  CUdeviceptr activations;
  CUevent input_consumed;
  /// The context's count of runs that have not finished.
  std::shared_ptr<std::atomic<int>> pending;
};

/// Waits for the stream only if the size of an output depends on data.
bool enqueue(Request request, CUstream stream);

}  // namespace tensorrt_double
