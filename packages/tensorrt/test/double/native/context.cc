// Execution contexts, and all that must hold before one may run.
#include <algorithm>

#include "operations.h"
#include "run.h"

namespace tensorrt_double {
namespace {

/// Reports a second thread that changes a context while one does.
class Exclusive {
 public:
  explicit Exclusive(std::atomic<int>& callers) : callers_(callers) {
    if (callers_++ > 0) misuse("an execution context is used by two threads at once");
  }
  ~Exclusive() { --callers_; }

 private:
  std::atomic<int>& callers_;
};

class Context final : public Object<IExecutionContext, ExecutionContextStubs> {
 public:
  Context(const ICudaEngine& engine, std::shared_ptr<LoadedPlan> plan, CUdeviceptr activations)
      : engine_(engine), plan_(std::move(plan)), owned_(activations), activations_(activations) {}

  ~Context() noexcept override {
    if (*pending_ > 0) misuse("an execution context is destroyed while its work is pending");
    if (expect_context("~IExecutionContext", plan_->context) && owned_) cuMemFree(owned_);
  }

  const ICudaEngine& getEngine() const noexcept override { return engine_; }
  int32_t getOptimizationProfile() const noexcept override { return profile_; }
  size_t updateDeviceMemorySizeForShapes() noexcept override { return kActivationBytes; }

  void setDeviceMemoryV2(void* memory, int64_t size) noexcept override {
    if (size < kActivationBytes) misuse("setDeviceMemoryV2: the memory is too small");
    expect_aligned("the device memory", memory);
    activations_ = reinterpret_cast<CUdeviceptr>(memory);
  }

  bool setOptimizationProfileAsync(int32_t profile, cudaStream_t stream) noexcept override {
    Exclusive exclusive(callers_);
    count("setOptimizationProfileAsync");
    if (!expect_context("setOptimizationProfileAsync", plan_->context)) return false;
    if (profile < 0 || profile >= std::ssize(plan_->profiles)) return fail("No such profile.");
    profile_ = profile;
    shapes_.clear();
    // The copy that a switch may need, which a run on another stream races with.
    return !owned_ || cuMemsetD8Async(owned_, 0, kActivationBytes, stream) == CUDA_SUCCESS;
  }

  bool setInputShape(const char* name, const Dims& dims) noexcept override {
    Exclusive exclusive(callers_);
    count("setInputShape");
    if (!plan_->is_input(name)) return fail(std::string("No input is ") + name + ".");
    Shape shape = to_shape(dims);
    Range range = plan_->range(name, profile_);
    shapes_.erase(name);
    if (!contains(range, shape)) {
      return fail("setInputShape: " + describe(shape) + " for " + name + " is outside the range " +
                  describe(range.front()) + ".." + describe(range.back()) + ".");
    }
    shapes_[name] = shape;
    return true;
  }

  bool allInputDimensionsSpecified() const noexcept override { return unshaped_inputs().empty(); }

  int32_t inferShapes(int32_t capacity, const char** names) noexcept override {
    if (capacity < 0 || (!names && capacity != 0)) return -1;
    std::vector<const char*> missing = unshaped_inputs();
    std::copy_n(missing.begin(), std::min<size_t>(capacity, missing.size()), names);
    if (!missing.empty()) return static_cast<int32_t>(missing.size());
    return current_types() ? 0 : -1;
  }

  Dims getTensorShape(const char* name) const noexcept override {
    if (plan_->is_input(name)) return to_dims(input_shape(name));
    auto types = has(name) ? current_types() : std::nullopt;
    return types ? to_dims(types->at(name).shape) : kNoDims;
  }

  int64_t getMaxOutputSize(const char* name) const noexcept override {
    auto types = allInputDimensionsSpecified() ? current_types() : std::nullopt;
    if (!types || !plan_->is_output(name)) return -1;
    // Only NonZero leaves a size open, and it finds at most every element of an input.
    size_t most = 0;
    for (const std::string& input : plan_->inputs) {
      most = std::max(most, types->at(input).elements());
    }
    Type type = types->at(name);
    std::ranges::replace(type.shape, -1, static_cast<int64_t>(most));
    return static_cast<int64_t>(type.bytes());
  }

  bool setTensorAddress(const char* name, void* address) noexcept override {
    Exclusive exclusive(callers_);
    if (!has(name) || !expect_aligned(name, address)) return false;
    bindings_[name].address = address;
    return true;
  }

  bool setInputTensorAddress(const char* name, const void* address) noexcept override {
    if (!plan_->is_input(name)) return fail(std::string("No input is ") + name + ".");
    return setTensorAddress(name, const_cast<void*>(address));
  }

  bool setOutputTensorAddress(const char* name, void* address) noexcept override {
    return has_output(name) && setTensorAddress(name, address);
  }

  bool setOutputAllocator(const char* name, IOutputAllocator* allocator) noexcept override {
    Exclusive exclusive(callers_);
    if (!has_output(name)) return false;
    bindings_[name].allocator = allocator;
    return true;
  }

  bool setInputConsumedEvent(cudaEvent_t event) noexcept override {
    input_consumed_ = event;
    return true;
  }

  bool enqueueV3(cudaStream_t stream) noexcept override {
    Exclusive exclusive(callers_);
    count("enqueueV3");
    if (!expect_context("enqueueV3", plan_->context)) return false;
    if (!expect_bound() || !expect_free(stream)) return false;
    auto types = current_types();
    if (!types) return false;
    stream_ = stream;
    return enqueue({plan_, profile_, *types, bindings_, activations_, input_consumed_, pending_},
                   stream);
  }

  Lifetime lifetime{"an execution context"};

 private:
  bool has(const std::string& name) const {
    return plan_->is_input(name) || plan_->is_output(name) || fail("No tensor is " + name + ".");
  }

  bool has_output(const std::string& name) const {
    return plan_->is_output(name) || fail("No output is " + name + ".");
  }

  const Shape& input_shape(const std::string& name) const {
    return shapes_.contains(name) ? shapes_.at(name) : plan_->types.at(name).shape;
  }

  std::vector<const char*> unshaped_inputs() const {
    std::vector<const char*> names;
    for (const std::string& name : plan_->inputs) {
      if (is_dynamic(input_shape(name))) names.push_back(name.c_str());
    }
    return names;
  }

  std::optional<Types> current_types() const {
    Types types = plan_->types;
    for (const auto& [name, shape] : shapes_) types.at(name).shape = shape;
    if (!infer_types(plan_->nodes, types)) return std::nullopt;
    return types;
  }

  bool expect_bound() {
    if (!plan_->on_host.empty() || !plan_->vectorized.empty()) {
      return misuse("enqueueV3: the double runs only on linear tensors in device memory");
    }
    if (auto names = unshaped_inputs(); !names.empty()) {
      return misuse(std::string("enqueueV3: the shape of ") + names[0] + " is not set");
    }
    for (const auto* names : {&plan_->inputs, &plan_->outputs}) {
      for (const std::string& name : *names) {
        const auto& [address, allocator] = bindings_[name];
        if (!address && !allocator) return misuse("enqueueV3: " + name + " has no address");
      }
    }
    return activations_ != 0 || misuse("enqueueV3: the context has no device memory");
  }

  bool expect_free(CUstream stream) const {
    if (*pending_ > 0) {
      return stream == stream_ || misuse("enqueueV3: the context has work on another stream");
    }
    return !plan_->exclusive_profiles || plan_->profile_users[profile_] == 0 ||
           misuse("enqueueV3: another context is running with profile " + std::to_string(profile_));
  }

  const ICudaEngine& engine_;
  std::shared_ptr<LoadedPlan> plan_;
  CUdeviceptr owned_;
  CUdeviceptr activations_;
  int32_t profile_ = 0;
  std::map<std::string, Shape> shapes_;
  std::map<std::string, Binding> bindings_;
  CUevent input_consumed_ = nullptr;
  CUstream stream_ = nullptr;
  std::shared_ptr<std::atomic<int>> pending_ = std::make_shared<std::atomic<int>>();
  std::atomic<int> callers_ = 0;
};

}  // namespace

IExecutionContext* make_context(const ICudaEngine& engine, const Lifetime& engine_lifetime,
                                std::shared_ptr<LoadedPlan> plan, IRuntimeConfig* config,
                                ExecutionContextAllocationStrategy strategy) {
  count("createExecutionContext");
  if (!expect_context("createExecutionContext", plan->context)) return nullptr;
  CUdeviceptr activations = 0;
  if (strategy != ExecutionContextAllocationStrategy::kUSER_MANAGED) {
    if (CUresult error = cuMemAlloc(&activations, kActivationBytes); error != CUDA_SUCCESS) {
      fail(error == CUDA_ERROR_OUT_OF_MEMORY ? "OutOfMemory (out of memory)" : "CUDA has failed.");
      return nullptr;
    }
  }
  const Plan& loaded = *plan;
  auto* context = new Context(engine, std::move(plan), activations);
  context->lifetime.depend_on(engine_lifetime.state);
  configure(context->lifetime, config, loaded);
  return context;
}

}  // namespace tensorrt_double
