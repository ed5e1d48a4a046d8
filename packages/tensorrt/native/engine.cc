#include "engine.h"

#include <algorithm>
#include <utility>

namespace tensorport::tensorrt {

using nvinfer1::OptProfileSelector;

Shape toShape(const nvinfer1::Dims& dims) { return {dims.d, dims.d + std::max(dims.nbDims, 0)}; }

bool Port::isDynamic() const { return std::ranges::count(shape, -1) > 0; }

Engine::Engine(const Library& library, const std::string& driver, int ordinal,
               std::span<const std::byte> plan, std::span<const std::byte> kernels)
    : gpu_(driver, ordinal) {
  const LogCapture log;
  using nvinfer1::IRuntime;
  runtime_.reset(static_cast<IRuntime*>(
      TENSORPORT_ENTRY(library, createInferRuntime_INTERNAL)(&logger(), NV_TENSORRT_VERSION)));
  require(runtime_ != nullptr, log, kDeviceError, "TensorRT does not start on this GPU");
  engine_.reset(runtime_->deserializeCudaEngine(plan.data(), plan.size()));
  require(engine_ != nullptr, log, kIncompatibleArtifact,
          "the plan is damaged, or is for another GPU or another TensorRT");
  config_.reset(engine_->createRuntimeConfig());
  require(config_ != nullptr, log, kDeviceError, "TensorRT made no runtime configuration");
  restoreKernels(kernels);

  profileCount_ = engine_->getNbOptimizationProfiles();
  for (int index = 0; index < engine_->getNbIOTensors(); ++index) {
    addPort(engine_->getIOTensorName(index));
  }
  if (std::ranges::any_of(inputs_, &Port::isDynamic)) {
    profileMutexes_ = std::vector<std::mutex>(profileCount_);
  }
}

std::unique_lock<std::mutex> Engine::lockProfile(int profile) {
  if (profileMutexes_.empty()) {
    return {};
  }
  return std::unique_lock(profileMutexes_.at(profile));
}

void Engine::addPort(const char* name) {
  const bool isInput = engine_->getTensorIOMode(name) == nvinfer1::TensorIOMode::kINPUT;
  checkRunnable(name, isInput);
  Port port{name, engine_->getTensorDataType(name), toShape(engine_->getTensorShape(name))};
  for (int profile = 0; isInput && profile < profileCount_; ++profile) {
    const auto bound = [&](OptProfileSelector which) {
      return port.isDynamic() ? toShape(engine_->getProfileShape(name, profile, which))
                              : port.shape;
    };
    port.ranges.push_back({bound(OptProfileSelector::kMIN), bound(OptProfileSelector::kOPT),
                           bound(OptProfileSelector::kMAX)});
  }
  (isInput ? inputs_ : outputs_).push_back(std::move(port));
}

/// Our tensors are on the device, dense, row-major and never overwritten.
void Engine::checkRunnable(const char* name, bool isInput) const {
  const auto refuse = [&](const std::string& reason) {
    throw Error(kUnsupported, std::string("the plan's ") + (isInput ? "input" : "output") + " \"" +
                                  name + "\" " + reason);
  };
  if (engine_->getTensorLocation(name) == nvinfer1::TensorLocation::kHOST ||
      (isInput && engine_->isShapeInferenceIO(name))) {
    refuse(std::string("is a shape tensor, which TensorRT keeps on the host. ") +
           (isInput ? "Make it a constant of the model." : "Remove it from the model's outputs."));
  }
  if (!isInput && engine_->getAliasedInputTensor(name) != nullptr) {
    refuse("overwrites an input, but tensors are immutable.");
  }
  for (int profile = 0; profile < profileCount_; ++profile) {
    if (engine_->getTensorFormat(name, profile) != nvinfer1::TensorFormat::kLINEAR) {
      refuse("is not row-major. Build the plan with linear formats.");
    }
  }
}

std::unique_ptr<nvinfer1::IExecutionContext> Engine::createContext() {
  const std::lock_guard lock(mutex_);
  const LogCapture log;
  gpu_.enter();
  std::unique_ptr<nvinfer1::IExecutionContext> context(
      engine_->createExecutionContext(config_.get()));
  require(context != nullptr, log, kDeviceError, "TensorRT made no execution context");
  return context;
}

#ifdef TENSORPORT_RTX

/// A cache that is refused stays empty, which costs only a compile.
void Engine::restoreKernels(std::span<const std::byte> kernels) {
  cache_.reset(config_->createRuntimeCache());
  if (!cache_) {
    return;
  }
  if (!kernels.empty()) {
    cache_->deserialize(kernels.data(), kernels.size());
  }
  config_->setRuntimeCache(*cache_);
}

HostMemory Engine::saveKernels() {
  const std::lock_guard lock(mutex_);
  gpu_.enter();
  const std::unique_ptr<nvinfer1::IHostMemory> saved(cache_ ? cache_->serialize() : nullptr);
  if (!saved) {
    return HostMemory(0);
  }
  return HostMemory::copyOf({static_cast<const std::byte*>(saved->data()), saved->size()});
}

#else

// NOLINTBEGIN(readability-convert-member-functions-to-static): both addons share the header.
void Engine::restoreKernels(std::span<const std::byte> /*kernels*/) {}

HostMemory Engine::saveKernels() { return HostMemory(0); }
// NOLINTEND(readability-convert-member-functions-to-static)

#endif

}  // namespace tensorport::tensorrt
