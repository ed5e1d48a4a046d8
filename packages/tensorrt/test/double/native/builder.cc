// Builders, with their configs and profiles.
#include "network.h"

namespace tensorrt_double {
namespace {

struct OptimizationProfile final : Object<IOptimizationProfile, OptimizationProfileStubs> {
  bool setDimensions(const char* name, OptProfileSelector select,
                     const Dims& dims) noexcept override {
    Shape shape = to_shape(dims);
    if (is_dynamic(shape)) return fail("setDimensions: a size is negative.");
    ranges[name][static_cast<size_t>(select)] = shape;
    return true;
  }

  Profile ranges;
};

BuilderFlags bit_of(BuilderFlag flag) { return 1U << static_cast<unsigned>(flag); }

struct BuilderConfig final : Object<IBuilderConfig, BuilderConfigStubs> {
  int32_t addOptimizationProfile(const IOptimizationProfile* profile) noexcept override {
    profiles.push_back(static_cast<const OptimizationProfile*>(profile)->ranges);
    return static_cast<int32_t>(profiles.size()) - 1;
  }

  void setProgressMonitor(IProgressMonitor* value) noexcept override { monitor = value; }

  void clearFlag(BuilderFlag flag) noexcept override { flags &= ~bit_of(flag); }

  // No plan of the double depends on these.
  void setMemoryPoolLimit(MemoryPoolType, size_t) noexcept override {}
  void setBuilderOptimizationLevel(int32_t) noexcept override {}

#ifdef DOUBLE_OF_RTX
  bool setNbComputeCapabilities(int32_t count) noexcept override {
    capabilities = count;
    return count >= 0;
  }

  bool setComputeCapability(ComputeCapability, int32_t index) noexcept override {
    return index >= 0 && index < capabilities;
  }

  int32_t capabilities = 0;
#endif

  Lifetime lifetime{"a builder config"};
  std::vector<Profile> profiles;
  IProgressMonitor* monitor = nullptr;
  BuilderFlags flags = bit_of(BuilderFlag::kTF32);
};

/// Gives false if the monitor cancels the build.
bool report_progress(IProgressMonitor& monitor, int32_t steps) {
  const char* phase = "Building engine";
  monitor.phaseStart(phase, nullptr, steps);
  int32_t step = 0;
  while (step < steps && monitor.stepComplete(phase, step)) ++step;
  monitor.phaseFinish(phase);
  return step == steps || fail("The build was cancelled.");
}

class Builder final : public Object<IBuilder, BuilderStubs> {
 public:
  INetworkDefinition* createNetworkV2(NetworkDefinitionCreationFlags) noexcept override {
    return make_dependent<Network>();
  }

  IBuilderConfig* createBuilderConfig() noexcept override {
    return make_dependent<BuilderConfig>();
  }

  IOptimizationProfile* createOptimizationProfile() noexcept override {
    return &profiles_.emplace_back();
  }

  IHostMemory* buildSerializedNetwork(INetworkDefinition& network,
                                      IBuilderConfig& config) noexcept override {
    count("buildSerializedNetwork");
    auto plan = build(static_cast<Network&>(network), static_cast<BuilderConfig&>(config));
    return plan ? make_host_memory(seal(write_plan(*plan))) : nullptr;
  }

 private:
  template <typename T>
  T* make_dependent() {
    auto* object = new T;
    object->lifetime.depend_on(lifetime_.state);
    return object;
  }

  static std::optional<Plan> build(const Network& network, const BuilderConfig& config) {
    if (!network.parser || !network.parser->alive) {
      misuse("buildSerializedNetwork: the network is not parsed, or its parser is destroyed");
      return std::nullopt;
    }
    if (config.flags & bit_of(BuilderFlag::kTF32)) count("buildWithTf32");
    Plan plan = network.plan;
    plan.profiles = config.profiles;
    if (plan.profiles.empty()) plan.profiles.emplace_back();
    if (!plan.check_profiles()) return std::nullopt;
    auto steps = static_cast<int32_t>(plan.nodes.size());
    if (config.monitor && !report_progress(*config.monitor, steps)) return std::nullopt;
    return plan;
  }

  Lifetime lifetime_{"a builder"};
  std::deque<OptimizationProfile> profiles_;
};

}  // namespace
}  // namespace tensorrt_double

EXPORTED void* createInferBuilder_INTERNAL(void* logger, int32_t version) noexcept {
  using namespace tensorrt_double;
  count("createInferBuilder");
  if (!expect_version("createInferBuilder", version)) return nullptr;
  register_logger(logger);
  return static_cast<IBuilder*>(new (std::nothrow) Builder);
}
