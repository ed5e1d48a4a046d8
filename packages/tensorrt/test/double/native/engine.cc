// Runtimes and the engines that they load.
#include "engine.h"

namespace tensorrt_double {
namespace {

class Engine final : public Object<ICudaEngine, CudaEngineStubs> {
 public:
  Engine(const Lifetime& runtime, Plan plan, CUcontext context)
      : plan_(std::make_shared<LoadedPlan>(std::move(plan), context)) {
    lifetime_.depend_on(runtime.state);
  }

  ~Engine() noexcept override { expect_context("~ICudaEngine", plan_->context); }

  const char* getName() const noexcept override { return "Unnamed Network 0"; }

  int32_t getNbIOTensors() const noexcept override {
    return static_cast<int32_t>(plan_->inputs.size() + plan_->outputs.size());
  }

  const char* getIOTensorName(int32_t index) const noexcept override {
    if (index < 0 || index >= getNbIOTensors()) {
      misuse("getIOTensorName: the index is out of range");
      return nullptr;
    }
    auto inputs = std::ssize(plan_->inputs);
    return (index < inputs ? plan_->inputs[index] : plan_->outputs[index - inputs]).c_str();
  }

  TensorIOMode getTensorIOMode(const char* name) const noexcept override {
    if (plan_->is_input(name)) return TensorIOMode::kINPUT;
    return plan_->is_output(name) ? TensorIOMode::kOUTPUT : TensorIOMode::kNONE;
  }

  Dims getTensorShape(const char* name) const noexcept override {
    return has(name) ? to_dims(plan_->types.at(name).shape) : kNoDims;
  }

  DataType getTensorDataType(const char* name) const noexcept override {
    return has(name) ? plan_->types.at(name).dtype : DataType::kFLOAT;
  }

  TensorLocation getTensorLocation(const char* name) const noexcept override {
    return plan_->on_host.contains(name) ? TensorLocation::kHOST : TensorLocation::kDEVICE;
  }

  bool isShapeInferenceIO(const char* name) const noexcept override {
    return plan_->on_host.contains(name);
  }

  const char* getAliasedInputTensor(const char*) const noexcept override { return nullptr; }

  TensorFormat getTensorFormat(const char* name) const noexcept override {
    return getTensorFormatV2(name, 0);
  }

  TensorFormat getTensorFormatV2(const char* name, int32_t) const noexcept override {
    return plan_->vectorized.contains(name) ? TensorFormat::kCHW4 : TensorFormat::kLINEAR;
  }

  int32_t getNbOptimizationProfiles() const noexcept override {
    return static_cast<int32_t>(plan_->profiles.size());
  }

  Dims getProfileShape(const char* name, int32_t profile,
                       OptProfileSelector select) const noexcept override {
    if (plan_->is_input(name) && profile >= 0 && profile < getNbOptimizationProfiles()) {
      return to_dims(plan_->range(name, profile)[static_cast<size_t>(select)]);
    }
    fail("getProfileShape: there is no such input or profile.");
    return kNoDims;
  }

  int64_t getDeviceMemorySizeV2() const noexcept override { return kActivationBytes; }

  int64_t getDeviceMemorySizeForProfileV2(int32_t) const noexcept override {
    return kActivationBytes;
  }

  IRuntimeConfig* createRuntimeConfig() noexcept override { return make_runtime_config(); }

  IExecutionContext* createExecutionContext(
      ExecutionContextAllocationStrategy strategy) noexcept override {
    return make_context(*this, lifetime_, plan_, nullptr, strategy);
  }

  IExecutionContext* createExecutionContextWithRuntimeConfig(
      IRuntimeConfig* config) noexcept override {
    if (!config) {
      misuse("createExecutionContext: the runtime config is null");
      return nullptr;
    }
    auto strategy = config->getExecutionContextAllocationStrategy();
    return make_context(*this, lifetime_, plan_, config, strategy);
  }

 private:
  bool has(const std::string& name) const {
    return plan_->is_input(name) || plan_->is_output(name) || fail("No tensor is " + name + ".");
  }

  Lifetime lifetime_{"an engine"};
  std::shared_ptr<LoadedPlan> plan_;
};

class Runtime final : public Object<IRuntime, RuntimeStubs> {
 public:
  ICudaEngine* deserializeCudaEngine(const void* blob, size_t size) noexcept override {
    count("deserializeCudaEngine");
    CUcontext context = current_context();
    if (!context) {
      misuse("deserializeCudaEngine: no CUDA context is current");
      return nullptr;
    }
    auto body = unseal({static_cast<const char*>(blob), size});
    auto plan = body ? read_plan(*body) : std::nullopt;
    return plan ? new (std::nothrow) Engine(lifetime_, std::move(*plan), context) : nullptr;
  }

  // No plan of the double has host code.
  void setEngineHostCodeAllowed(bool) noexcept override {}

#ifdef DOUBLE_OF_RTX
  int64_t getEngineHeaderSize() const noexcept override { return std::ssize(seal_prefix()); }

  EngineValidity getEngineValidity(const void* blob, int64_t size,
                                   uint64_t* diagnostics) const noexcept override {
    using enum EngineInvalidityDiagnostics;
    if (size < getEngineHeaderSize()) misuse("getEngineValidity: the buffer is below a header");
    std::string_view header(static_cast<const char*>(blob), size);
    bool valid = header.starts_with(seal_prefix());
    auto reason = header.starts_with(kMagic) ? kVERSION_MISMATCH : kMALFORMED_ENGINE;
    if (diagnostics) *diagnostics = valid ? 0 : static_cast<uint64_t>(reason);
    return valid ? EngineValidity::kVALID : EngineValidity::kINVALID;
  }
#endif

 private:
  Lifetime lifetime_{"a runtime"};
};

}  // namespace
}  // namespace tensorrt_double

EXPORTED void* createInferRuntime_INTERNAL(void* logger, int32_t version) noexcept {
  using namespace tensorrt_double;
  count("createInferRuntime");
  if (!expect_version("createInferRuntime", version)) return nullptr;
  register_logger(logger);
  current_context();  // The driver's double reports this call if cuInit has not come first.
  return static_cast<IRuntime*>(new (std::nothrow) Runtime);
}
