#include "execution_context.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace tensorport::tensorrt {
namespace {

nvinfer1::Dims toDims(const Shape& shape) {
  nvinfer1::Dims dims{};
  dims.nbDims = std::min(static_cast<int32_t>(shape.size()), nvinfer1::Dims::MAX_DIMS);
  std::copy_n(shape.begin(), dims.nbDims, dims.d);
  return dims;
}

bool isKnown(const Shape& shape) {
  return std::ranges::all_of(shape, [](int64_t size) { return size >= 0; });
}

}  // namespace

void* OutputSink::begin(void* target, const Shape& expected) {
  notified_.reset();
  thrown_ = nullptr;
  address_ = isKnown(expected) && target == nullptr ? scratch_.reserve(0) : target;
  return address_;
}

void* OutputSink::reallocateOutputAsync(const char* /*name*/, void* /*current*/, uint64_t size,
                                        uint64_t alignment, cudaStream_t /*stream*/) noexcept {
  try {
    // CUDA promises only 256 bytes of alignment, and TensorRT may ask for more.
    alignment = std::max<uint64_t>(alignment, 1);
    size_t space = size + alignment - 1;
    void* start = scratch_.reserve(space);
    address_ = std::align(alignment, size, start, space);
    return address_;
  } catch (...) {
    thrown_ = std::current_exception();
    return nullptr;
  }
}

void OutputSink::notifyShape(const char* /*name*/, const nvinfer1::Dims& dims) noexcept {
  notified_ = dims;
}

void OutputSink::rethrow() const {
  if (thrown_) {
    std::rethrow_exception(thrown_);
  }
}

ExecutionContext::ExecutionContext(std::shared_ptr<Engine> engine)
    : engine_(std::move(engine)), context_(engine_->createContext()) {
  while (placeholders_.size() < engine_->inputs().size()) {
    placeholders_.emplace_back(engine_->gpu());
  }
  while (sinks_.size() < engine_->outputs().size()) {
    sinks_.emplace_back(engine_->gpu());
  }
}

std::vector<Shape> ExecutionContext::reshape(CUstream stream, int profile,
                                             const std::vector<Shape>& inputs) {
  const auto lock = engine_->lockProfile(profile);
  const LogCapture log;
  engine_->gpu().enter();
  if (context_->getOptimizationProfile() != profile) {
    const bool isSet = context_->setOptimizationProfileAsync(profile, stream);
    engine_->gpu().synchronize(stream);
    require(isSet, log, kDeviceError, "TensorRT did not change its profile");
  }
  constexpr const char* kRefused = "the inputs' shapes do not fit each other";
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Port& input = engine_->inputs().at(index);
    require(
        !input.isDynamic() || context_->setInputShape(input.name.c_str(), toDims(inputs[index])),
        log, kInvalidArgument, kRefused);
  }
  require(context_->inferShapes(0, nullptr) == 0, log, kInvalidArgument, kRefused);

  outputShapes_.clear();
  for (size_t index = 0; index < sinks_.size(); ++index) {
    const Port& output = engine_->outputs()[index];
    const nvinfer1::Dims dims = context_->getTensorShape(output.name.c_str());
    require(dims.nbDims >= 0, log, kInvalidArgument, kRefused);
    outputShapes_.push_back(toShape(dims));
    // TensorRT may ask an allocator for more than a shape needs, so a known size gets none.
    OutputSink* allocator = isKnown(outputShapes_.back()) ? nullptr : &sinks_[index];
    require(context_->setOutputAllocator(output.name.c_str(), allocator), log, kInternal,
            "TensorRT refused an output's allocator");
  }
  return outputShapes_;
}

void ExecutionContext::bind(const std::vector<void*>& inputs, const std::vector<void*>& outputs) {
  const LogCapture log;
  const auto set = [&](const Port& port, void* address) {
    require(context_->setTensorAddress(port.name.c_str(), address), log, kInternal,
            "TensorRT refused a tensor's address");
  };
  for (size_t index = 0; index < placeholders_.size(); ++index) {
    void* address = inputs.at(index);
    set(engine_->inputs()[index], address == nullptr ? placeholders_[index].reserve(0) : address);
  }
  for (size_t index = 0; index < sinks_.size(); ++index) {
    set(engine_->outputs()[index], sinks_[index].begin(outputs.at(index), outputShapes_.at(index)));
  }
}

std::vector<Shape> ExecutionContext::execute(CUstream stream, const std::vector<void*>& inputs,
                                             const std::vector<void*>& outputs) {
  const auto lock = engine_->lockProfile(context_->getOptimizationProfile());
  engine_->gpu().enter();
  bind(inputs, outputs);
  const LogCapture log;
  const bool isQueued = context_->enqueueV3(stream);
  // A run that fails may still have queued some work.
  engine_->gpu().synchronize(stream);
  std::ranges::for_each(sinks_, &OutputSink::rethrow);
  require(isQueued, log, kDeviceError, "TensorRT did not run the plan");

  std::vector<Shape> shapes = outputShapes_;
  for (size_t index = 0; index < shapes.size(); ++index) {
    if (const auto& dims = sinks_[index].notified()) {
      shapes[index] = toShape(*dims);
    }
    require(isKnown(shapes[index]), log, kInternal, "TensorRT did not give an output's shape");
  }
  return shapes;
}

void ExecutionContext::collect(CUstream stream, const std::vector<void*>& targets,
                               const std::vector<size_t>& byteLengths) {
  const PrimaryContext& gpu = engine_->gpu();
  gpu.enter();
  for (size_t index = 0; index < sinks_.size(); ++index) {
    if (byteLengths.at(index) > 0) {
      gpu.copy(targets.at(index), sinks_[index].address(), byteLengths[index], stream);
      gpu.synchronize(stream);
    }
  }
}

}  // namespace tensorport::tensorrt
