// Runtime configs, and the cache in which TensorRT-RTX keeps the kernels that it compiles.
#include <mutex>
#include <set>
#include <sstream>

#include "engine.h"

namespace tensorrt_double {
namespace {

#ifdef DOUBLE_OF_RTX
/// The plans that are compiled, each as a hash.
struct Kernels {
  std::mutex mutex;
  std::set<size_t> plans;
};

struct RuntimeCache final : Object<IRuntimeCache, RuntimeCacheStubs> {
  static constexpr std::string_view kTag = "cache\n";

  IHostMemory* serialize() const noexcept override {
    count("serializeRuntimeCache");
    std::lock_guard lock(kernels->mutex);
    std::string body(kTag);
    for (size_t plan : kernels->plans) body += std::to_string(plan) + "\n";
    return make_host_memory(seal(body));
  }

  bool deserialize(const void* blob, size_t size) noexcept override {
    count("deserializeRuntimeCache");
    auto body = unseal({static_cast<const char*>(blob), size});
    if (!body || !body->starts_with(kTag)) return false;
    std::lock_guard lock(kernels->mutex);
    std::istringstream lines(body->substr(kTag.size()));
    for (size_t plan = 0; lines >> plan;) kernels->plans.insert(plan);
    return true;
  }

  bool reset() noexcept override {
    std::lock_guard lock(kernels->mutex);
    kernels->plans.clear();
    return true;
  }

  Lifetime lifetime{"a runtime cache"};
  std::shared_ptr<Kernels> kernels = std::make_shared<Kernels>();
};
#endif

struct RuntimeConfig final : Object<IRuntimeConfig, RuntimeConfigStubs> {
  using Strategy = ExecutionContextAllocationStrategy;

  void setExecutionContextAllocationStrategy(Strategy value) noexcept override { strategy = value; }
  Strategy getExecutionContextAllocationStrategy() const noexcept override { return strategy; }

  Lifetime lifetime{"a runtime config"};
  Strategy strategy = Strategy::kSTATIC;

#ifdef DOUBLE_OF_RTX
  IRuntimeCache* createRuntimeCache() const noexcept override {
    return new (std::nothrow) RuntimeCache;
  }

  bool setRuntimeCache(const IRuntimeCache& cache) noexcept override {
    cache_lifetime = static_cast<const RuntimeCache&>(cache).lifetime.state;
    kernels = static_cast<const RuntimeCache&>(cache).kernels;
    return true;
  }

  // These change only how fast a run is.
  bool setCudaGraphStrategy(CudaGraphStrategy) noexcept override { return true; }
  void setDynamicShapesKernelSpecializationStrategy(
      DynamicShapesKernelSpecializationStrategy) noexcept override {}

  std::shared_ptr<Lifetime::State> cache_lifetime;
  std::shared_ptr<Kernels> kernels;
#endif
};

}  // namespace

IRuntimeConfig* make_runtime_config() { return new RuntimeConfig; }

void configure(Lifetime& context, IRuntimeConfig* config, [[maybe_unused]] const Plan& plan) {
  auto* own = static_cast<RuntimeConfig*>(config);
  if (own) context.depend_on(own->lifetime.state);
#ifdef DOUBLE_OF_RTX
  if (!own || !own->kernels) return count("compile");
  context.depend_on(own->cache_lifetime);
  std::lock_guard lock(own->kernels->mutex);
  bool added = own->kernels->plans.insert(std::hash<std::string>()(write_plan(plan))).second;
  count(added ? "compile" : "runtimeCacheHit");
#endif
}

}  // namespace tensorrt_double
