#pragma once

#include <NvInferRuntime.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "library.h"
#include "primary_context.h"
#include "tensorport/host_memory.h"

namespace tensorport::tensorrt {

/// A size is -1 where it is not known yet.
using Shape = std::vector<int64_t>;

Shape toShape(const nvinfer1::Dims& dims);

/// An input or an output of an engine.
struct Port {
  std::string name;
  nvinfer1::DataType type;
  Shape shape;
  /// For an input, the least, the best and the greatest shape in each profile.
  std::vector<std::array<Shape, 3>> ranges;

  [[nodiscard]] bool isDynamic() const;
};

/// A plan loaded on one GPU. Its execution contexts share it, and any thread may use it. Destroying
/// it is slow.
class Engine {
 public:
  /// `kernels` is what `saveKernels` once gave, or empty. Neither it nor `plan` is kept.
  Engine(const Library& library, const std::string& driver, int ordinal,
         std::span<const std::byte> plan, std::span<const std::byte> kernels);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { gpu_.enter(); }

  [[nodiscard]] const PrimaryContext& gpu() const { return gpu_; }
  [[nodiscard]] const std::vector<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Port>& outputs() const { return outputs_; }
  [[nodiscard]] int profileCount() const { return profileCount_; }

  /// It must be destroyed before the engine. TensorRT-RTX compiles its kernels here.
  [[nodiscard]] std::unique_ptr<nvinfer1::IExecutionContext> createContext();

  /// With dynamic inputs, a profile serves one run at a time. JavaScript sees to that for the runs
  /// that can wait their turn, and this does for one that blocks.
  [[nodiscard]] std::unique_lock<std::mutex> lockProfile(int profile);

  /// The runtime cache, which has the kernels compiled so far. Only TensorRT-RTX has one.
  [[nodiscard]] HostMemory saveKernels();

 private:
  void restoreKernels(std::span<const std::byte> kernels);
  void addPort(const char* name);
  void checkRunnable(const char* name, bool isInput) const;

  // Each outlives those that follow it.
  PrimaryContext gpu_;
  std::unique_ptr<nvinfer1::IRuntime> runtime_;
  std::unique_ptr<nvinfer1::ICudaEngine> engine_;
#ifdef TENSORPORT_RTX
  std::unique_ptr<nvinfer1::IRuntimeCache> cache_;
#endif
  std::unique_ptr<nvinfer1::IRuntimeConfig> config_;

  std::mutex mutex_;
  std::vector<std::mutex> profileMutexes_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  int profileCount_ = 0;
};

}  // namespace tensorport::tensorrt
