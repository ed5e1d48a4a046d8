// What an engine, its runtime configs and its execution contexts know of each other.
#pragma once

#include "plan.h"

namespace tensorrt_double {

/// A plan on a device. Contexts and runs share it, so that it survives an engine's early end.
struct LoadedPlan : Plan {
  LoadedPlan(Plan plan, CUcontext context)
      : Plan(std::move(plan)), context(context), profile_users(profiles.size()) {}

  CUcontext context;
  /// Whether each running context needs a profile of its own.
  bool exclusive_profiles = has_dynamic_inputs() && !std::getenv("TENSORRT_DOUBLE_SHARED_PROFILES");
  /// For each profile, the runs that have not finished.
  std::vector<std::atomic<int>> profile_users;
};

IRuntimeConfig* make_runtime_config();

/// Makes a context depend on `config`, which may be null, and on its cache. On TensorRT-RTX it also
/// counts the kernels as compiled or as found in that cache.
void configure(Lifetime& context, IRuntimeConfig* config, const Plan& plan);

/// Gives null if the device has no memory for it.
IExecutionContext* make_context(const ICudaEngine& engine, const Lifetime& engine_lifetime,
                                std::shared_ptr<LoadedPlan> plan, IRuntimeConfig* config,
                                ExecutionContextAllocationStrategy strategy);

/// The device memory that a context needs for its activations.
inline constexpr int64_t kActivationBytes = 768;

}  // namespace tensorrt_double
